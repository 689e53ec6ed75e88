// Just enough XML for a .dicx: elements and text, no attributes.
#pragma once
#include <vector>

#include "text.hpp"

struct Element {
  std::string tag, text;
  std::vector<Element> children;

  const Element& child(const std::string& name) const {
    static const Element absent;
    for (const Element& c : children)
      if (c.tag == name) return c;
    return absent;
  }
  const std::string& operator[](const std::string& name) const { return child(name).text; }
};

inline std::string unescape(const std::string& raw) {
  std::string out;
  for (size_t i = 0; i < raw.size(); i++) {
    if (raw[i] != '&') {
      out += raw[i];
      continue;
    }
    size_t end = raw.find(';', i);
    if (end == std::string::npos) throw std::runtime_error("bad XML entity");
    std::string name = raw.substr(i + 1, end - i - 1);
    if (name[0] == '#')
      append_utf8(out, name[1] == 'x' ? std::stoul(name.substr(2), nullptr, 16) : std::stoul(name.substr(1)));
    else
      out += name == "lt" ? '<' : name == "gt" ? '>' : name == "quot" ? '"' : name == "apos" ? '\'' : '&';
    i = end;
  }
  return out;
}

inline Element parse_xml(const std::string& xml) {
  std::vector<Element> open(1);
  for (size_t at = 0, start; (start = xml.find('<', at)) != std::string::npos;) {
    size_t end = xml.find('>', start);
    if (end == std::string::npos) throw std::runtime_error("bad XML tag");
    std::string tag = xml.substr(start + 1, end - start - 1);
    if (tag[0] == '/' && open.size() > 1) {
      Element done = std::move(open.back());
      open.pop_back();
      done.text = unescape(xml.substr(at, start - at));
      open.back().children.push_back(std::move(done));
    } else if (tag[0] != '?' && tag.back() != '/') {
      open.push_back({tag, "", {}});
    }
    at = end + 1;
  }
  return open[0];
}
