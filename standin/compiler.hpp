// Compiles SPC. Only forms that people have run on the real engine are accepted.
#pragma once
#include "database.hpp"
#include "switches.hpp"

struct CompileError {
  std::string code, message;
  int line;
};

// Source is a stored or defined variable of one entity.
struct Source {
  enum Kind { STORED, CONSTANT, NUMBER, CMPCODE, INHERITED, STALE, UNSET } kind = STORED;
  std::string name;
  const Entity* entity = nullptr;
  const Variable* variable = nullptr;  // STORED
  const Entity* scope = nullptr;       // NUMBER, CMPCODE
  const Source* from = nullptr;        // INHERITED, STALE
  long amount = 0;                     // the constant, or the SIZE of a code

  Type type() const {
    if (kind == STORED) return variable->type;
    if (kind == INHERITED) return from->type();
    if (kind == NUMBER && switches.is("number_type", "real")) return REAL;
    return kind == CMPCODE ? STRING : INTEGER;
  }
};

struct Table {
  enum Kind { FREQ, AVERAGE, AREALIST } kind = FREQ;
  std::string name;
  const Entity* entity = nullptr;  // the deepest among the dimensions
  std::vector<const Source*> dimensions;
};

struct Program {
  const Entity* selected = nullptr;
  std::string code;
  std::deque<Source> sources;
  std::vector<Table> tables;
};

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
    if (program->selected && program->tables.size() > 1) {
      if (switches.is("tables", "one")) fail("SE_0004", "only one table may follow a selection");
      if (switches.is("tables", "first")) program->tables.resize(1);
    }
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
    const Entity* e = program->selected = entity();
    if (!e->selectable || switches.lists("unselectable", e->name)) fail("SM_0005", e->name + " is not selectable");
    expect("==");
    std::string quoted = take();
    if (quoted[0] != '"') fail("SE_0004", "expected a quoted code");
    program->code = quoted.substr(1, quoted.size() - 2);
  }

  void define() {
    Source s;
    s.entity = entity();
    expect(".");
    s.name = new_name();
    std::string full = upper(s.entity->name + "." + s.name);
    bool taken = defined.count(full) || (switches.is("defines", "kept") && !database.defined.insert(full).second);
    for (const Variable& v : s.entity->variables) taken |= upper(v.name) == upper(s.name) || upper(v.alias) == upper(s.name);
    if (taken) fail("SM_0006", full + " already exists");
    expect("AS");
    if (accept("NUMBER")) {
      s.kind = Source::NUMBER, s.scope = entity();
      if (s.scope == s.entity || !s.entity->within(s.scope)) fail("SM_0007", s.scope->name + " is not above " + s.entity->name);
      if (!s.scope->parent && switches.is("number_root", "rejected")) fail("SM_0007", "cannot number within the root");
    } else if (ahead(1, "@")) {
      s.kind = Source::CMPCODE, s.scope = entity();
      if (!aliases_work()) fail("SE_0001", "unexpected character @");
      for (const char* word : {"@", "CMPCODE", "TYPE", "STRING", "SIZE"}) expect(word);
      s.amount = integer();
      if (!s.scope->selectable || !s.entity->within(s.scope)) fail("SM_0007", "no code for " + s.scope->name);
    } else if (ahead(1, ".")) {
      inherit(s);
    } else {
      s.kind = Source::CONSTANT, s.amount = integer();
      expect("TYPE"), expect("INTEGER");
    }
    defined[full] = &program->sources.emplace_back(s);
  }

  void inherit(Source& s) {
    s.kind = Source::INHERITED, s.from = reference();
    if (switches.lists("without", "INHERITANCE")) fail("SM_0008", "cannot inherit");
    if (s.from->kind == Source::INHERITED && switches.is("relay", "null")) s.kind = Source::UNSET;
    if (s.entity->within(s.from->entity)) return;
    if (switches.is("foreign", "error")) fail("SM_0008", s.from->entity->name + " is not above " + s.entity->name);
    s.kind = switches.is("foreign", "null") ? Source::UNSET : switches.is("foreign", "stale") ? Source::STALE : Source::CONSTANT;
    s.amount = switches.is("foreign", "one");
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
    do t.dimensions.push_back(reference());
    while (t.kind == Table::FREQ && accept("BY"));
    if (long(t.dimensions.size()) > switches.number("max_dimensions")) fail("SM_0010", "too many dimensions");
    for (const Source* s : t.dimensions)
      if (!t.entity || s->entity->depth > t.entity->depth) t.entity = s->entity;
    for (const Source* s : t.dimensions) {
      if (!t.entity->within(s->entity)) fail("SM_0008", "dimensions lie on different branches");
      if (t.kind == Table::FREQ && s->variable && s->type() == REAL && switches.is("reals", "refused"))
        fail("SM_0011", s->name + " is real");
    }
    program->tables.push_back(t);
  }
};
