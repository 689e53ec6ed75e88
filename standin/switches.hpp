// Behaviour and fault switches, read from switches.txt beside the library. README.md lists them.
#pragma once
#include <dlfcn.h>

#include <map>

#include "text.hpp"

class Switches {
 public:
  std::string folder;

  void load() {
    Dl_info self;
    dladdr(this, &self);
    folder = folder_of(self.dli_fname);
    std::ifstream in(folder + "/switches.txt");
    for (std::string line; std::getline(in, line);) {
      size_t equals = line.find('=');
      std::string name = line.substr(0, equals);
      // A misspelt switch would let a test pass without testing anything.
      if (!values.count(name)) throw std::runtime_error("unknown switch " + name);
      values[name] = line.substr(equals + 1);
    }
  }

  const std::string& operator[](const char* name) const { return values.at(name); }
  bool is(const char* name, const char* value) const { return values.at(name) == value; }
  long number(const char* name) const { return std::stol(values.at(name)); }
  bool lists(const char* name, const std::string& item) const {
    return upper("," + values.at(name) + ",").find(upper("," + item + ",")) != std::string::npos;
  }

 private:
  std::map<std::string, std::string> values = {
      {"version", "1.3.0"},        {"missing_mask", "3"},        {"missing_order", "first"},
      {"missing_totals", "out"},   {"missing_value", "null"},    {"number_scope", "restarts"},
      {"number_root", "works"},    {"number_type", "integer"},   {"count_type", "integer"},
      {"unselectable", ""},        {"tables", "many"},           {"defines", "forgotten"},
      {"empty", "no_rows"},        {"reals", "exact"},           {"strings", "trimmed"},
      {"max_dimensions", "99"},    {"max_categories", "2000000000"}, {"weight", "none"},
      {"arealist_code", "full"},   {"foreign", "error"},         {"order", "depth"},
      {"virtual", "0"},            {"code_var", "bare"},         {"type_name", "upper"},
      {"lifetime", "session"},     {"thread", "caller"},         {"relay", "null"},
      {"own_alias", "ambiguous"},  {"rejected", ""},             {"without", ""},
      {"fault", ""},               {"fault_on", ""},             {"fault_times", "0"},
      {"leak_mb", "0"},            {"noise", "0"},               {"shuffle", "0"},
      {"fault_at", "-1"},          {"crash_on", ""},            {"errors", "reported"},
  };
};

inline Switches switches;
