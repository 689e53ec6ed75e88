// A compiled program.
#pragma once
#include "database.hpp"

struct CompileError {
  std::string code, message;
  int line;
};

// Source is a stored or defined variable of one entity.
struct Source {
  enum Kind { STORED, CONSTANT, NUMBER, CMPCODE, INHERITED, FOREIGN, UNSET } kind = STORED;
  std::string name;
  const Entity* entity = nullptr;
  const Variable* variable = nullptr;  // STORED, and a FOREIGN dimension that shows a stored variable
  const Entity* scope = nullptr;       // NUMBER, CMPCODE
  const Source* from = nullptr;        // what it refers to, if anything
  long amount = 0;                     // the constant, or the SIZE of a code
  int line = 0;                        // of its DEFINE, or 0 if it has none

  // origin is the source whose values this one shows.
  const Source& origin() const { return kind == INHERITED || kind == FOREIGN ? from->origin() : *this; }

  Type type() const {
    if (kind == STORED) return variable->type;
    if (kind == INHERITED || kind == FOREIGN) return from->type();
    if (kind == NUMBER && switches.is("number_type", "real")) return REAL;
    return kind == CMPCODE ? STRING : INTEGER;
  }
};

struct Table {
  enum Kind { FREQ, AVERAGE, AREALIST } kind = FREQ;
  std::string name;
  const Entity* entity = nullptr;  // the one whose rows are counted
  std::vector<const Source*> dimensions;
};

struct Program {
  Selection selection;
  std::deque<Source> sources;
  std::vector<const Source*> defines;
  std::vector<Table> tables;
};
