// Small string and file helpers.
#pragma once
#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

#ifdef _WIN32
#include "system_windows.hpp"
#else
#include "system_unix.hpp"
#endif

inline std::string upper(std::string s) {
  for (char& c : s) c = (c >= 'a' && c <= 'z') ? c - 32 : c;
  return s;
}

inline std::string lower(std::string s) {
  for (char& c : s) c = (c >= 'A' && c <= 'Z') ? c + 32 : c;
  return s;
}

inline std::string trim_right(std::string s) {
  s.erase(s.find_last_not_of(std::string(" \0\r\n", 4)) + 1);
  return s;
}

inline std::string folder_of(const std::string& path) {
  size_t slash = path.find_last_of(SEPARATORS);
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

inline std::string read_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path);
  std::ostringstream all;
  all << in.rdbuf();
  return all.str();
}

inline void append_utf8(std::string& out, unsigned point) {
  if (point < 0x80) {
    out += char(point);
    return;
  }
  int tail = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out += char((0xFF80 >> tail) | point >> 6 * tail);
  while (tail--) out += char(0x80 | (point >> 6 * tail & 0x3F));
}

inline std::string from_windows_1252(const std::string& bytes) {
  static const char16_t high[] = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  std::string out;
  for (unsigned char c : bytes) append_utf8(out, c >= 0x80 && c < 0xA0 ? high[c - 0x80] : c);
  return out;
}

// to_latin1 writes a question mark for what Latin-1 lacks.
inline std::string to_latin1(const std::string& utf8) {
  std::string out;
  for (size_t at = 0; at < utf8.size(); at++) {
    const unsigned char lead = utf8[at];
    if (lead < 0x80) out += lead;
    else if (lead == 0xC2 || lead == 0xC3) out += char(lead << 6 | (utf8[at + 1] & 0x3F));
    else if (lead >= 0xC0) out += '?';
  }
  return out;
}
