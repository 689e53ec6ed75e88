// The functions of system_unix.hpp, for Windows. Paths are in the ANSI code page, as a C++ program's are by default.
#pragma once
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <io.h>
#include <process.h>
#include <windows.h>

#include <cstdio>
#include <string>

inline constexpr char SEPARATORS[] = "\\/";

inline bool is_absolute(const std::string& path) { return path.find_first_of(SEPARATORS) == 0 || path.find(':') == 1; }

inline std::string library_holding(const void* address) {
  const DWORD by_address = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE library;
  GetModuleHandleExA(by_address, (const char*)address, &library);
  char path[4096];
  return std::string(path, GetModuleFileNameA(library, path, sizeof path));
}

inline void* map_file(int descriptor, size_t size) {
  HANDLE mapping = CreateFileMappingA((HANDLE)_get_osfhandle(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr);
  void* bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
  CloseHandle(mapping);
  return bytes;
}

inline void unmap_file(const void* bytes, size_t) { UnmapViewOfFile(bytes); }

inline bool try_lock(int descriptor) { return LockFile((HANDLE)_get_osfhandle(descriptor), 0, 0, 1, 0); }

// Appending is a seek and then a write under Wine, so writers take turns. They lock a byte that no reader reaches.
inline void append_whole(const std::string& path, const std::string& text) {
  const DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file = CreateFileA(path.c_str(), GENERIC_READ | FILE_APPEND_DATA, shared, nullptr, OPEN_ALWAYS, 0, nullptr);
  OVERLAPPED far_byte{};
  far_byte.OffsetHigh = 1;
  LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &far_byte);
  DWORD written;
  if (!WriteFile(file, text.data(), text.size(), &written, nullptr)) fprintf(stderr, "cannot write %s\n", path.c_str());
  UnlockFileEx(file, 0, 1, 0, &far_byte);
  CloseHandle(file);
}
