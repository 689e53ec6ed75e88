// The observed floor: the only programs that anyone has published as running on the real engine.
// profile=floor applies every rule here, and three of them also have a switch of their own.
#pragma once
#include "program.hpp"

namespace observed_floor {

constexpr size_t most_dimensions = 6;
constexpr size_t most_numbers = 6992;

inline bool whole() { return switches.is("profile", "floor"); }

[[noreturn]] inline void refuse(const std::string& message, int line = 1) {
  throw CompileError{"SM_0012", message, line};
}

// has_define reads the bare text, since a program that does not even scan spends its process too.
inline bool has_define(const std::string& text) {
  std::string word;
  bool quoted = false;
  for (unsigned char c : upper(text) + " ") {
    if (isalnum(c) || c == '_' || c == '.') {
      word += c;
      continue;
    }
    if (word == "DEFINE" && !quoted) return true;
    word.clear();
    if (c == '"') quoted = !quoted;
  }
  return false;
}

// admit is told of every program that the process is sent, on any handle.
inline void admit(const std::string& text) {
  static bool used = false;
  static bool spent = false;
  if (!whole() && !switches.is("process", "once")) return;
  if (spent) refuse("no program may follow one with a DEFINE in the same process");
  const bool fresh = !used;
  used = true;
  spent = has_define(text);
  if (spent && !fresh) refuse("a program with a DEFINE must be the first of its process");
}

inline bool holds_records(const Entity* area) {
  return std::any_of(area->children.begin(), area->children.end(), [](auto child) { return child->is_record(); });
}

inline void check_selection(const Entity* selected) {
  if (holds_records(selected)) return;
  for (const Entity* child : selected->children)
    if (child->selectable && holds_records(child)) return;
  refuse(selected->name + " is too far above the records to be selected");
}

inline void check_on_records(const Source& s) {
  if (!s.entity->is_record()) refuse("cannot define a variable on " + s.entity->name, s.line);
  if (!s.from) return;
  const bool bare_code = s.from->kind == Source::CMPCODE && !s.from->line;
  if (!bare_code && !s.from->entity->is_record()) refuse("cannot inherit from " + s.from->entity->name, s.line);
}

// Whether a reference may leave its branch is for the switch `foreign` to say.
inline void check_right_side(const Source& s, const Entity* selected) {
  if (s.kind == Source::NUMBER && s.scope != selected && !s.scope->is_record())
    refuse("cannot number within " + s.scope->name + ", which is neither selected nor a record", s.line);
  if (!s.from) return;
  if (s.from->kind == Source::STORED) refuse("cannot inherit the stored variable " + s.from->name, s.line);
  if (s.from->entity == s.entity) refuse("cannot copy a variable within " + s.entity->name, s.line);
}

inline void check_table(const Table& table) {
  if (table.dimensions.size() > most_dimensions) refuse("too many dimensions");
  for (const Source* s : table.dimensions) {
    const Source* written = s->from && !s->line ? s->from : s;
    if (written->kind == Source::CMPCODE && !written->line) refuse("@cmpcode needs a DEFINE");
  }
}

inline void check(const Program& program) {
  const Entity* selected = program.selection.entity;
  const bool needs_selection = whole() || switches.is("national_define", "rejected");
  const bool records_only = whole() || switches.is("area_define", "rejected");
  for (const Source* s : program.defines) {
    if (needs_selection && !selected) refuse("a DEFINE needs RUNDEF and SELECTION", s->line);
    if (records_only) check_on_records(*s);
    if (whole()) check_right_side(*s, selected);
  }
  if (!whole()) return;
  if (selected) check_selection(selected);
  if (program.tables.size() != 1) refuse("a program must hold exactly one table");
  check_table(program.tables[0]);
}

inline void check_categories(const Source& dimension, size_t count) {
  if (whole() && dimension.origin().kind == Source::NUMBER && count > most_numbers)
    refuse("too many categories in " + dimension.name, dimension.line);
}

}  // namespace observed_floor
