// Evaluates variables over the records of a selection.
#pragma once
#include "compiler.hpp"

struct Span {
  size_t begin = 0, end = 0;
};

class Evaluator {
 public:
  Evaluator(Database& database, const Program& program) : selected(program.selected) {
    if (selected) area = database.find_area(selected, program.code);
  }

  // On another branch, a selection reaches the records under the common ancestor.
  Span records(const Entity* entity) const {
    if (!selected) return {0, entity->rows};
    if (!area) return {};
    const Entity* common = selected;
    while (!entity->within(common)) common = common->parent;
    size_t row = selected->row_of(common, *area);
    return {entity->first_under(common, row), entity->first_under(common, row + 1)};
  }

  Value value(const Source& s, const Entity* entity, size_t row) const {
    row = entity->row_of(s.entity, row);
    switch (s.kind) {
      case Source::STORED: return s.variable->read(row);
      case Source::CONSTANT: return {ORDINARY, double(s.amount), ""};
      case Source::NUMBER: return {ORDINARY, double(row - first_numbered(s, row) + 1), ""};
      case Source::CMPCODE: return {ORDINARY, 0, s.scope->compound_code(s.entity->row_of(s.scope, row)).substr(0, s.amount)};
      case Source::INHERITED: return value(*s.from, s.entity, row);
      case Source::STALE: return last_visited(*s.from, s.entity, row);
      default: return {NO_VALUE, 0, ""};
    }
  }

 private:
  const Entity* selected;
  std::optional<size_t> area;
  bool areas_restart = switches.is("number_scope", "restarts");
  bool records_restart = !switches.is("number_scope", "never");

  // What an interpreter that walks the tree would still hold from another branch.
  Value last_visited(const Source& s, const Entity* entity, size_t row) const {
    const Entity* common = entity;
    while (!s.entity->within(common)) common = common->parent;
    size_t end = s.entity->first_under(common, entity->row_of(common, row) + (s.entity->place < entity->place));
    return end > records(s.entity).begin ? value(s, s.entity, end - 1) : Value{NO_VALUE, 0, ""};
  }

  size_t first_numbered(const Source& s, size_t row) const {
    bool restarts = s.scope->selectable ? areas_restart : records_restart;
    if (selected && !restarts) return records(s.entity).begin;
    return s.entity->first_under(s.scope, s.entity->row_of(s.scope, row));
  }
};
