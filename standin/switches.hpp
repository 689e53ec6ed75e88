// Behaviour and fault switches, read from switches.txt beside the library. README.md lists them.
#pragma once
#include <map>

#include "text.hpp"

class Switches {
 public:
  std::string folder;

  void load() {
    folder = folder_of(library_holding(this));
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
      {"area_define", "works"},
      {"area_number", "works"},
      {"arealist_code", "full"},
      {"average", "exact"},
      {"close", "works"},
      {"code_var", "bare"},
      {"count_type", "integer"},
      {"crash_on", ""},
      {"defines", "forgotten"},
      {"empty", "no_rows"},
      {"errors", "reported"},
      {"fault", ""},
      {"fault_at", "-1"},
      {"fault_on", ""},
      {"fault_times", "0"},
      {"files", "exact"},
      {"foreign", "error"},
      {"handles", "many"},
      {"labels", "utf8"},
      {"leak_mb", "0"},
      {"lifetime", "session"},
      {"max_categories", "2000000000"},
      {"max_dimensions", "99"},
      {"max_number", "2000000000"},
      {"max_tables", "2000000000"},
      {"missing_mask", "3"},
      {"missing_order", "first"},
      {"missing_totals", "out"},
      {"missing_value", "null"},
      {"national_define", "works"},
      {"noise", "0"},
      {"number_root", "works"},
      {"number_scope", "restarts"},
      {"number_type", "integer"},
      {"order", "depth"},
      {"outputs", "in_order"},
      {"own_alias", "ambiguous"},
      {"paths", "any"},
      {"process", "reused"},
      {"profile", "open"},
      {"program_ms", "0"},
      {"reals", "exact"},
      {"rejected", ""},
      {"relay", "null"},
      {"selection", "forgotten"},
      {"shuffle", "0"},
      {"strings", "trimmed"},
      {"table_ms", "0"},
      {"tables", "many"},
      {"thread", "caller"},
      {"type_name", "upper"},
      {"unselectable", ""},
      {"version", "1.3.0"},
      {"virtual", "0"},
      {"weight", "none"},
      {"without", ""},
  };
};

inline Switches switches;
