// Lays an output out as the fields and cell pointers of the C API.
#pragma once
#include "output.hpp"

using RowCallback = void (*)(int row, int n, int* types, void** cells, void* user);

struct Result {
  Output output;
  std::vector<int> types;
  std::vector<std::string> names;

  explicit Result(Output made) : output(std::move(made)) {
    for (size_t d = 0; d < output.dimensions.size(); d++) {
      const Dimension& dimension = output.dimensions[d];
      if (output.kind != Table::FREQ) {
        add(dimension.type, lower(dimension.name) + "_" + std::to_string(d));
        continue;
      }
      std::string stem = dimension.name + std::to_string(d + 1);
      add(dimension.type, stem + "_value"), add(STRING, stem + "_label"), add(INTEGER, stem + "_mask");
    }
    if (output.kind != Table::FREQ) return;
    add(switches.is("count_type", "real") ? REAL : INTEGER, "value");
    if (switches.is("weight", "column")) add(REAL, "weight_tally");
  }

  void iterate(RowCallback callback, void* user) {
    const bool missing_has_value = switches.is("missing_value", "code"), empty_is_null = switches.is("strings", "empty_is_null");
    const bool transient = switches.is("lifetime", "callback"), real_count = switches.is("count_type", "real");
    std::vector<const void*> cells(types.size() + 2);
    std::vector<std::string> copies(types.size());
    for (size_t row = 0; row < output.counts.size(); row++) {
      const void** cell = cells.data();
      for (size_t d = 0; d < output.dimensions.size(); d++) {
        const Category& c = output.at(row, d);
        Type type = output.dimensions[d].type;
        bool shown = c.value.state == ORDINARY || (c.value.state == MISSING && missing_has_value);
        if (!shown || (empty_is_null && type == STRING && c.value.text.empty())) *cell++ = nullptr;
        else *cell++ = type == STRING ? (const void*)c.value.text.c_str() : type == REAL ? (const void*)&c.value.number : &c.integer;
        if (output.kind == Table::FREQ) *cell++ = c.label.c_str(), *cell++ = &c.mask;
      }
      double count = output.counts[row], weighted = count * 20;
      *cell++ = real_count ? (const void*)&count : &output.counts[row];
      *cell = &weighted;
      for (size_t i = 0; transient && i < types.size(); i++)
        if (cells[i]) cells[i] = copies[i].assign((const char*)cells[i], types[i] == STRING ? strlen((const char*)cells[i]) : 8).c_str();
      callback(row, types.size(), types.data(), (void**)cells.data(), user);
      for (size_t i = 0; transient && i < types.size(); i++) std::fill(copies[i].begin(), copies[i].end(), '#');
    }
  }

 private:
  void add(int type, std::string name) { types.push_back(type), names.push_back(std::move(name)); }
};
