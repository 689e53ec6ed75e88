// What the stand-in needs of a Unix system. system_windows.hpp has the same functions.
#pragma once
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <string>

inline constexpr char SEPARATORS[] = "/";

inline bool is_absolute(const std::string& path) { return path[0] == '/'; }

// library_holding gives the path of the library that an address is in.
inline std::string library_holding(const void* address) {
  Dl_info library;
  dladdr(address, &library);
  return library.dli_fname;
}

inline void* map_file(int descriptor, size_t size) { return mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0); }

inline void unmap_file(const void* bytes, size_t size) { munmap((void*)bytes, size); }

// try_lock holds a file until it is closed. It fails if another process holds it.
inline bool try_lock(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0;
}

// append_whole writes in one call, so that several processes can share the file.
inline void append_whole(const std::string& path, const std::string& text) {
  int descriptor = open(path.c_str(), O_CREAT | O_APPEND | O_WRONLY, 0644);
  if (write(descriptor, text.data(), text.size()) < 0) perror(path.c_str());
  close(descriptor);
}
