// Compiles SPC. Only forms that people have run on the real engine are accepted.
#pragma once
#include "floor.hpp"

class Compiler {
 public:
  Compiler(Database& database, const std::string& text) : database(database) { scan(text); }

  void compile(Program& into) {
    program = &into;
    if (accept("RUNDEF")) selection();
    while (next < tokens.size()) {
      if (accept("DEFINE")) define();
      else table();
    }
    observed_floor::check(*program);
    limit_tables();
    remember();
  }

 private:
  struct Token {
    std::string text;
    int line;
  };
  Database& database;
  Program* program = nullptr;
  std::vector<Token> tokens;
  std::map<std::string, const Source*> defined;
  size_t next = 0;

  void limit_tables() {
    if (long(program->tables.size()) > switches.number("max_tables")) fail("SM_0010", "too many tables");
    if (!program->selection.entity || program->tables.size() < 2) return;
    if (switches.is("tables", "one")) fail("SE_0004", "only one table may follow a selection");
    if (switches.is("tables", "first")) program->tables.resize(1);
  }

  // kept_names holds the names that earlier programs have used up.
  std::set<std::string>& kept_names() {
    static std::set<std::string> of_process;
    return switches.is("defines", "kept_reopen") ? of_process : database.defined;
  }

  // remember carries over what the switches let outlive an accepted program.
  void remember() {
    if (!switches.is("defines", "forgotten"))
      for (const auto& [name, source] : defined) kept_names().insert(name);
    if (!switches.is("selection", "kept")) return;
    if (!program->selection.entity) program->selection = database.last_selection;
    database.last_selection = program->selection;
  }

  static bool word_char(unsigned char c) { return isalnum(c) || c == '_'; }

  void scan(const std::string& text) {
    int line = 1;
    for (size_t at = 0, end; at < text.size(); at = end) {
      end = at + 1;
      if (text[at] == '\n') line++;
      if (text[at] == '\n' || text[at] == ' ') continue;
      if (word_char(text[at])) {
        while (end < text.size() && word_char(text[end])) end++;
      } else if (text[at] == '"') {
        end = text.find_first_of("\"\n", end);
        if (end == std::string::npos || text[end++] != '"') throw CompileError{"SE_0001", "unfinished string", line};
      } else if (!text.compare(at, 2, "==") || !text.compare(at, 2, "<-")) {
        end++;
      } else if (!strchr(".@,", text[at])) {
        throw CompileError{"SE_0001", "unexpected character", line};
      }
      tokens.push_back({text.substr(at, end - at), line});
    }
  }

  [[noreturn]] void fail(const char* code, const std::string& message) const {
    throw CompileError{code, message, next ? tokens[next - 1].line : 1};
  }
  bool ahead(size_t by, const char* word) const { return next + by < tokens.size() && upper(tokens[next + by].text) == word; }
  bool accept(const char* word) {
    if (!ahead(0, word)) return false;
    next++;
    if (switches.lists("without", word)) fail("SE_0004", std::string("unknown keyword ") + word);
    return true;
  }
  void expect(const char* word) {
    if (!accept(word)) fail("SE_0004", std::string("expected ") + word + " before " + take());
  }
  std::string take() {
    if (next == tokens.size()) fail("SE_0004", "unexpected end of program");
    return tokens[next++].text;
  }
  long integer() {
    std::string digits = take();
    if (digits.find_first_not_of("0123456789") != std::string::npos) fail("SE_0004", "expected a number");
    return std::stol(digits);
  }
  std::string new_name() {
    std::string name = take();
    if (name.size() > 10 || !isalpha(name[0])) fail("SE_0004", "bad name " + name);
    return name;
  }
  static bool aliases_work() { return switches["version"] >= "1.2"; }

  const Entity* entity() {
    std::string name = upper(take());
    for (const Entity& e : database.entities)
      if (upper(e.name) == name || (aliases_work() && upper(e.alias) == name)) return &e;
    fail("SM_0001", "unknown entity " + name);
  }

  const Source* variable_of(const Entity* owner) {
    std::string name = take(), full = upper(owner->name + "." + name);
    if (defined.count(full)) return defined[full];
    const Variable* found = nullptr;
    int matches = 0;
    for (const Variable& v : owner->variables) {
      bool by_name = upper(v.name) == upper(name), by_alias = upper(v.alias) == upper(name);
      if (by_name || (by_alias && aliases_work())) found = &v;
      matches += by_name + (by_alias && !(by_name && switches.is("own_alias", "fine")));
    }
    if (!found) fail("SM_0002", "unknown variable " + full);
    if (matches > 1 || switches.lists("rejected", full)) fail("SM_0003", "ambiguous variable " + full);
    if (!found->file.present) fail("SM_0004", "no data for " + full);
    return &program->sources.emplace_back(Source{Source::STORED, found->name, owner, found});
  }

  const Source* reference() {
    const Entity* owner = entity();
    expect(".");
    return variable_of(owner);
  }

  void selection() {
    new_name();
    expect("SELECTION");
    const Entity* e = entity();
    if (!e->selectable || switches.lists("unselectable", e->name)) fail("SM_0005", e->name + " is not selectable");
    expect("==");
    std::string quoted = take();
    if (quoted[0] != '"') fail("SE_0004", "expected a quoted code");
    program->selection = {e, quoted.substr(1, quoted.size() - 2)};
  }

  void define() {
    Source s;
    s.line = tokens[next - 1].line;
    s.entity = entity();
    expect(".");
    s.name = new_name();
    const std::string full = upper(s.entity->name + "." + s.name);
    bool taken = defined.count(full) || kept_names().count(full);
    for (const Variable& v : s.entity->variables)
      taken |= upper(v.name) == upper(s.name) || upper(v.alias) == upper(s.name);
    if (taken) fail("SM_0006", full + " already exists");
    if (switches.is("defines", "kept_refused")) kept_names().insert(full);
    expect("AS");
    if (accept("NUMBER")) define_number(s);
    else if (ahead(1, "@")) define_code(s);
    else if (ahead(1, ".")) inherit(s);
    else define_constant(s);
    defined[full] = &program->sources.emplace_back(s);
    program->defines.push_back(defined[full]);
  }

  void define_number(Source& s) {
    s.kind = Source::NUMBER;
    s.scope = entity();
    const bool above = s.scope != s.entity && s.entity->within(s.scope);
    if (!above) fail("SM_0007", s.scope->name + " is not above " + s.entity->name);
    if (!s.scope->parent && switches.is("number_root", "rejected")) fail("SM_0007", "cannot number within the root");
    if (s.entity->selectable && switches.is("area_number", "rejected")) fail("SM_0007", "cannot number areas");
  }

  void define_constant(Source& s) {
    s.kind = Source::CONSTANT;
    s.amount = integer();
    expect("TYPE");
    expect("INTEGER");
  }

  Source* compound_code() {
    const Entity* area = entity();
    if (!aliases_work()) fail("SE_0001", "unexpected character @");
    expect("@");
    expect("CMPCODE");
    if (!area->selectable) fail("SM_0007", "no code for " + area->name);
    return &program->sources.emplace_back(Source{Source::CMPCODE, "cmpcode", area, nullptr, area, nullptr, 255});
  }

  void define_code(Source& s) {
    Source* code = compound_code();
    for (const char* word : {"TYPE", "STRING", "SIZE"}) expect(word);
    code->amount = integer();
    if (!s.entity->within(code->entity)) return refer_across(s, code);
    s.kind = Source::CMPCODE;
    s.scope = code->scope;
    s.amount = code->amount;
  }

  void inherit(Source& s) {
    const Source* from = reference();
    if (switches.lists("without", "INHERITANCE")) fail("SM_0008", "cannot inherit");
    if (!s.entity->within(from->entity)) return refer_across(s, from);
    const bool lost = from->kind == Source::INHERITED && switches.is("relay", "null");
    s.kind = lost ? Source::UNSET : Source::INHERITED;
    s.from = from;
  }

  // refer_across makes s show a variable of an entity that is not its ancestor.
  void refer_across(Source& s, const Source* from) {
    const std::string& mode = switches["foreign"];
    const bool earlier_only = mode == "first" || mode == "last";
    const bool earlier = !from->entity->within(s.entity) && database.listed_before(from->entity, s.entity);
    if (mode == "error" || (earlier_only && !earlier))
      fail("SM_0008", from->entity->name + " is not above " + s.entity->name);
    s.from = from;
    s.amount = mode == "one";
    if (mode == "null") s.kind = Source::UNSET;
    else if (mode == "zero" || mode == "one") s.kind = Source::CONSTANT;
    else s.kind = Source::FOREIGN;
  }

  const Source* dimension() { return ahead(1, "@") ? compound_code() : reference(); }

  const Source* foreign_dimension(const Entity* counted, const Source* from) {
    if (switches.is("foreign", "error")) fail("SM_0008", "dimensions lie on different branches");
    Source& s = program->sources.emplace_back();
    s.name = from->name;
    s.entity = counted;
    refer_across(s, from);
    if (s.kind == Source::FOREIGN) s.variable = from->variable;
    return &s;
  }

  void table() {
    Table t;
    t.name = "$table" + std::to_string(program->tables.size() + 1);
    if (accept("AREALIST")) {
      t.kind = Table::AREALIST, t.entity = entity();
      if (!t.entity->selectable) fail("SM_0005", t.entity->name + " is not selectable");
      while (accept(",")) t.dimensions.push_back(variable_of(t.entity));
      program->tables.push_back(t);
      return;
    }
    if (accept("TABLE")) {
      if (ahead(0, "VIEW")) fail("SM_0009", "VIEW tables are not supported.");
      t.name = new_name();
      expect("AS");
      if (accept("AVERAGE")) t.kind = Table::AVERAGE;
      else if (!accept("CROSSTABS")) expect("FREQUENCY");
      accept("OF");
    } else {
      if (ahead(1, "<-")) t.name = new_name(), next++;
      expect("FREQ");
    }
    do t.dimensions.push_back(dimension());
    while (t.kind == Table::FREQ && accept("BY"));
    if (long(t.dimensions.size()) > switches.number("max_dimensions")) fail("SM_0010", "too many dimensions");
    for (const Source* s : t.dimensions)
      if (!t.entity || s->entity->within(t.entity)) t.entity = s->entity;
    for (const Source*& s : t.dimensions) {
      if (!t.entity->within(s->entity)) s = foreign_dimension(t.entity, s);
      if (t.kind == Table::FREQ && s->variable && s->type() == REAL && switches.is("reals", "refused"))
        fail("SM_0011", s->name + " is real");
    }
    program->tables.push_back(t);
  }
};
