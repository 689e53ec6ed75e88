// Evaluates variables over the records of a selection.
#pragma once
#include "compiler.hpp"

struct Span {
  size_t begin = 0, end = 0;
};

class Evaluator {
 public:
  Evaluator(Database& database, const Selection& selection) : selected(selection.entity) {
    if (!selected) return;
    area = database.find_area(selected, selection.code);
    if (!area && switches.is("empty", "thrown")) throw std::runtime_error("no area has the code " + selection.code);
  }

  // On another branch, a selection reaches the records under the common ancestor.
  Span records(const Entity* entity) const {
    if (!selected) return {0, entity->rows};
    if (!area) return {};
    return beside(entity, selected, *area);
  }

  // Under area_number=gaps an empty area uses up its number, but is in no table that shows the number.
  bool counted(const Table& table, size_t row) const {
    if (!areas_leave_gaps) return true;
    for (const Source* dimension : table.dimensions) {
      const Source& s = dimension->origin();
      if (s.kind != Source::NUMBER || !s.entity->selectable || !table.entity->within(s.entity)) continue;
      if (!s.entity->has_records(table.entity->row_of(s.entity, row))) return false;
    }
    return true;
  }

  Value value(const Source& s, const Entity* entity, size_t row) const {
    row = entity->row_of(s.entity, row);
    switch (s.kind) {
      case Source::STORED: return s.variable->read(row);
      case Source::CONSTANT: return {ORDINARY, double(s.amount), ""};
      case Source::NUMBER: return number(s, row);
      case Source::CMPCODE: return code(s, row);
      case Source::INHERITED: return value(*s.from, s.entity, row);
      case Source::FOREIGN: return stale ? last_visited(*s.from, s.entity, row) : neighbour(*s.from, s.entity, row);
      default: return {NO_VALUE, 0, ""};
    }
  }

 private:
  const Entity* selected;
  std::optional<size_t> area;
  bool areas_restart = switches.is("number_scope", "restarts");
  bool records_restart = !switches.is("number_scope", "never");
  bool areas_run_on = switches.is("area_number", "running");
  bool areas_leave_gaps = switches.is("area_number", "gaps");
  bool stale = switches.is("foreign", "stale");
  bool takes_first = switches.is("foreign", "first");
  long max_number = switches.number("max_number");

  // beside gives the rows of `wanted` that share their nearest common ancestor's row with a row of `entity`.
  static Span beside(const Entity* wanted, const Entity* entity, size_t row) {
    const Entity* common = entity->common_ancestor(wanted);
    const size_t common_row = entity->row_of(common, row);
    return {wanted->first_under(common, common_row), wanted->first_under(common, common_row + 1)};
  }

  // What an interpreter that walks the tree would still hold from another branch.
  Value last_visited(const Source& s, const Entity* entity, size_t row) const {
    const Span span = beside(s.entity, entity, row);
    const size_t end = s.entity->place < entity->place ? span.end : span.begin;
    if (end <= records(s.entity).begin) return {NO_VALUE, 0, ""};
    return value(s, s.entity, end - 1);
  }

  // The first or last record of another branch; where it has none, the one before, or else the very first.
  Value neighbour(const Source& s, const Entity* entity, size_t row) const {
    if (s.entity->rows == 0) return {NO_VALUE, 0, ""};
    const Span span = beside(s.entity, entity, row);
    if (takes_first && span.begin < span.end) return value(s, s.entity, span.begin);
    return value(s, s.entity, std::max<size_t>(span.end, 1) - 1);
  }

  Value code(const Source& s, size_t row) const {
    const std::string full = s.scope->compound_code(s.entity->row_of(s.scope, row));
    return {ORDINARY, 0, full.substr(0, s.amount)};
  }

  Value number(const Source& s, size_t row) const {
    const long number = long(row) - long(first_numbered(s, row)) + 1;
    if (number > max_number) throw std::runtime_error("the number " + s.name + " is out of range");
    return {ORDINARY, double(number), ""};
  }

  size_t first_numbered(const Source& s, size_t row) const {
    const bool restarts = s.scope->selectable ? areas_restart : records_restart;
    if (!restarts || (s.entity->selectable && areas_run_on)) return records(s.entity).begin;
    return s.entity->first_under(s.scope, s.entity->row_of(s.scope, row));
  }
};
