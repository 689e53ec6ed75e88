// How the stand-in finds a database's files, and who may hold them.
#pragma once
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "switches.hpp"

// locate gives the path of a data file that a dictionary in `folder` declares.
inline std::string locate(const std::string& folder, const std::string& declared, bool behind_rxdb) {
  const std::string name = declared.substr(declared.find_last_of("\\/") + 1);
  if (name.empty()) return "";
  // The .dicx behind a stand-in .rxdb plays the .rxdb's own data, of which no such defect is known.
  if (switches.is("files", "lower") && !behind_rxdb) return lower(name);
  if (switches.is("files", "any_case"))
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      if (lower(entry.path().filename().string()) == lower(name)) return entry.path().string();
  return folder + "/" + name;
}

inline void check_path(const std::string& path) {
  const bool ascii = std::all_of(path.begin(), path.end(), [](unsigned char c) { return c < 0x80; });
  if (!ascii && switches.is("paths", "ascii")) throw std::runtime_error("cannot read " + path);
}

// HandleLock keeps other processes out, under handles=one, until the last handle of this one is closed.
class HandleLock {
 public:
  HandleLock() {
    if (holders == 0 && switches.is("handles", "one")) acquire();
    holders++;
  }
  HandleLock(const HandleLock&) = delete;
  ~HandleLock() {
    holders--;
    if (holders == 0) release();
  }

 private:
  static inline int holders = 0;
  static inline int descriptor = -1;

  static void acquire() {
    descriptor = open((switches.folder + "/handle.lock").c_str(), O_CREAT | O_RDWR, 0644);
    const bool locked = try_lock(descriptor);
    if (locked) return;
    release();
    throw std::runtime_error("another process holds the database");
  }
  static void release() {
    if (descriptor >= 0) close(descriptor);
    descriptor = -1;
  }
};
