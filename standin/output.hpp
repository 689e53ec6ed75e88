// Builds the outputs of a program: FREQ with its margins, AVERAGE and AREALIST.
#pragma once
#include <numeric>
#include <unordered_map>

#include "evaluate.hpp"

struct Category {
  Value value;
  int64_t integer = 0, mask = 0;
  std::string label;
};

struct Dimension {
  Type type = INTEGER;
  std::string name;
  std::vector<Category> categories;  // in output order; the first is the total
  std::vector<uint32_t> of_record;
};

struct Output {
  Table::Kind kind = Table::FREQ;
  std::string name;
  std::vector<Dimension> dimensions;
  std::vector<uint32_t> cells;  // a category of each dimension, row by row
  std::vector<int64_t> counts;

  const Category& at(size_t row, size_t d) const { return dimensions[d].categories[cells[row * dimensions.size() + d]]; }
};

inline Category categorise(const Value& value, Type type, const Variable* variable) {
  Category c{value, int64_t(value.number), 0, ""};
  if (value.state == TOTAL) c.mask = 1, c.label = "__tot__";
  if (value.state == NOT_APPLICABLE) c.mask = 2, c.label = "__na__";
  if (value.state == MISSING) c.mask = switches.number("missing_mask"), c.label = "__mv__";
  if (value.state != ORDINARY) return c;
  c.label = type == STRING ? trim_right(value.text) : type == INTEGER ? std::to_string(c.integer) : std::to_string(value.number);
  if (variable && variable->labels.count(c.label)) c.label = variable->labels.at(c.label);
  return c;
}

inline double to_places(double number, int places) {
  char digits[512];
  snprintf(digits, sizeof digits, "%.*f", places, number);
  return strtod(digits, nullptr);
}

// as_dimension gives what is left of a stored real once it is a category.
inline double as_dimension(double number, const Variable& variable) {
  const std::string& mode = switches["reals"];
  if (mode == "rounded") return std::round(number);
  if (mode == "float32") return float(number);
  if (mode == "six_places") return to_places(number, 6);
  if (mode == "declared") return to_places(number, variable.decimals);
  return number;
}

inline Dimension make_dimension(const Evaluator& evaluator, const Source& source, const Entity* entity) {
  Dimension d{source.type(), source.name, {}, {}};
  const bool trimmed = source.variable && !switches.is("strings", "padded");
  const Variable* stored = source.origin().variable;
  const bool rounded = stored && d.type == REAL && !switches.is("reals", "exact");
  std::vector<Value> distinct{{TOTAL, 0, ""}};
  std::unordered_map<double, uint32_t> numbers;
  std::unordered_map<std::string, uint32_t> texts;
  uint32_t special[NO_VALUE + 1] = {};
  Span span = evaluator.records(entity);
  for (size_t row = span.begin; row < span.end; row++) {
    Value v = evaluator.value(source, entity, row);
    if (trimmed && d.type == STRING) v.text = trim_right(v.text);
    if (rounded) v.number = as_dimension(v.number, *stored);
    uint32_t& index = v.state != ORDINARY ? special[v.state] : d.type == STRING ? texts[v.text] : numbers[v.number];
    if (!index) index = distinct.size(), distinct.push_back(v);
    d.of_record.push_back(index);
  }
  observed_floor::check_categories(source, numbers.size());
  if (long(distinct.size()) > switches.number("max_categories")) throw std::runtime_error("too many categories in " + d.name);

  const int place[] = {4, 0, 1, switches.is("missing_order", "last") ? 5 : 2, 3};
  std::vector<uint32_t> order(distinct.size()), rank(distinct.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](uint32_t i, uint32_t j) {
    const Value &a = distinct[i], &b = distinct[j];
    return std::tie(place[a.state], a.number, a.text) < std::tie(place[b.state], b.number, b.text);
  });
  for (uint32_t i : order) rank[i] = d.categories.size(), d.categories.push_back(categorise(distinct[i], d.type, source.variable));
  for (uint32_t& index : d.of_record) index = rank[index];
  return d;
}

// The margin rule: an ordinary value counts under itself and under the total, a special one under itself only.
class CrossTabulator {
 public:
  CrossTabulator(Output& out, std::vector<uint32_t> records)
      : out(out), cell(out.dimensions.size()), scratch(cell.size()) {
    split(0, records.data(), records.data() + records.size());
  }

 private:
  Output& out;
  std::vector<uint32_t> cell;
  std::vector<std::vector<uint32_t>> scratch;
  bool missing_in_totals = switches.is("missing_totals", "in");

  void split(size_t depth, uint32_t* begin, uint32_t* end) {
    if (begin == end) return;
    if (depth == cell.size()) {
      out.cells.insert(out.cells.end(), cell.begin(), cell.end());
      out.counts.push_back(end - begin);
      return;
    }
    const Dimension& d = out.dimensions[depth];
    std::vector<uint32_t>& totalled = scratch[depth];
    totalled.clear();
    for (uint32_t* r = begin; r != end; r++) {
      State state = d.categories[d.of_record[*r]].value.state;
      if (state == ORDINARY || (state == MISSING && missing_in_totals)) totalled.push_back(*r);
    }
    cell[depth] = 0;
    split(depth + 1, totalled.data(), totalled.data() + totalled.size());
    if (end - begin > 1) std::sort(begin, end, [&](uint32_t a, uint32_t b) { return d.of_record[a] < d.of_record[b]; });
    for (uint32_t* stop = begin; begin != end; begin = stop) {
      cell[depth] = d.of_record[*begin];
      while (stop != end && d.of_record[*stop] == cell[depth]) stop++;
      split(depth + 1, begin, stop);
    }
  }
};

inline void add_frequencies(Output& out, const Evaluator& evaluator, const Table& table) {
  for (const Source* s : table.dimensions) out.dimensions.push_back(make_dimension(evaluator, *s, table.entity));
  const Span span = evaluator.records(table.entity);
  std::vector<uint32_t> records;
  for (size_t row = span.begin; row < span.end; row++)
    if (evaluator.counted(table, row)) records.push_back(row - span.begin);
  CrossTabulator{out, std::move(records)};
}

inline void add_average(Output& out, const Evaluator& evaluator, const Table& table) {
  double sum = 0, count = 0;
  Span span = evaluator.records(table.entity);
  for (size_t row = span.begin; row < span.end; row++) {
    Value v = evaluator.value(*table.dimensions[0], table.entity, row);
    if (v.state == ORDINARY) sum += v.number, count++;
  }
  Value mean{NO_VALUE, 0, ""};
  if (count) mean = {ORDINARY, sum / count, ""};
  if (switches.is("average", "rounded")) mean.number = to_places(mean.number, 6);
  out.dimensions.push_back({REAL, "value", {categorise(mean, REAL, nullptr)}, {}});
  out.cells = {0};
  out.counts = {1};
}

inline void add_area_list(Output& out, const Evaluator& evaluator, const Table& table) {
  Source code{Source::CMPCODE, "code", table.entity, nullptr, table.entity, nullptr, 255};
  if (switches.is("arealist_code", "local")) code = {Source::STORED, "code", table.entity, table.entity->variable(table.entity->code_variable)};
  out.dimensions.push_back(make_dimension(evaluator, code, table.entity));
  for (const Source* s : table.dimensions) out.dimensions.push_back(make_dimension(evaluator, *s, table.entity));
  out.counts.assign(out.dimensions[0].of_record.size(), 1);
  for (size_t row = 0; row < out.counts.size(); row++)
    for (const Dimension& d : out.dimensions) out.cells.push_back(d.of_record[row]);
}

inline Output make_output(const Evaluator& evaluator, const Table& table) {
  Output out{table.kind, table.name, {}, {}, {}};
  if (table.kind == Table::AVERAGE) add_average(out, evaluator, table);
  if (table.kind == Table::AREALIST) add_area_list(out, evaluator, table);
  if (table.kind == Table::FREQ) add_frequencies(out, evaluator, table);
  return out;
}
