// The redc_* functions of the stand-in engine.
#include <chrono>
#include <ctime>
#include <thread>

#include "faults.hpp"
#include "rows.hpp"

using CompilerCallback = void (*)(int severity, int code, char* code_text, char* message, int line, int column);
using ProgressCallback = bool (*)(void* user, int expected, int elapsed, int percent, void* params);
using EntityCallback = void (*)(void* entity, const char* name, const char* label, int selectable, int is_virtual,
                                const char* code_var, const char* label_var, void* user);
using VariableCallback = void (*)(void* variable, const char* name, const char* label, const char* alias, int type,
                                  const char* type_name, void* user);
using Session = std::deque<Result>;

namespace {

const char* or_null(const std::string& s) { return s.empty() ? nullptr : s.c_str(); }

void log(const std::string& line) { append_whole(switches.folder + "/programs.log", line); }

void log_start(std::string spc) {
  std::replace(spc.begin(), spc.end(), '\n', '|');
  log("start\t" + std::to_string(getpid()) + "\t" + spc + "\n");
}

void log_end(const Session& session, clock_t started) {
  size_t rows = 0, fields = 0, bytes = 0;
  for (const Result& r : session) {
    rows += r.output.counts.size(), fields += r.output.counts.size() * r.types.size();
    bytes += r.output.counts.size() * 8 + r.output.cells.size() * 4;
    for (const Dimension& d : r.output.dimensions) bytes += d.categories.size() * sizeof(Category) + d.of_record.size() * 4;
  }
  log("end\t" + std::to_string(rows) + "\t" + std::to_string(fields) + "\t" + std::to_string(bytes) + "\t" +
      std::to_string(double(clock() - started) / CLOCKS_PER_SEC) + "\n");
}

void spend(const char* cost) { std::this_thread::sleep_for(std::chrono::milliseconds(switches.number(cost))); }

// run returns false where the engine would give no session.
bool run(Database& database, const char* spc, Session& session, ProgressCallback progress) {
  spend("program_ms");
  observed_floor::admit(spc);
  Program program;
  Compiler(database, spc).compile(program);
  Selection selection = program.selection;
  for (const Table& table : program.tables) {
    if (progress && progress(nullptr, 1, 0, 100 * session.size() / program.tables.size(), nullptr)) return false;
    spend("table_ms");
    Output out = make_output(Evaluator(database, selection), table);
    if (switches.is("tables", "first_selected")) selection = {};
    if (out.counts.empty() && switches.is("empty", "thrown")) throw std::runtime_error(table.name + " has no cases");
    if (out.counts.empty() && switches.is("empty", "no_session")) return false;
    if (out.counts.empty() && switches.is("empty", "no_output")) continue;
    apply_faults(out, table);
    session.emplace_back(std::move(out));
  }
  return true;
}

void sort_by_name(Session& session) {
  auto before = [](const Result& a, const Result& b) { return a.output.name < b.output.name; };
  std::stable_sort(session.begin(), session.end(), before);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void redc_init() { switches.load(); }
void redc_destroy() {}

char* redc_version() {
  static std::string text;
  return (text = "RedEngine " + switches["version"] + "-standin - test double, not the vendor's engine").data();
}
char* redc_banner() { return redc_version(); }

void* redc_dictionary_open(const char* path, EntityCallback, void*) try {
  return new Database(path);
} catch (const std::exception&) {
  return nullptr;
}

void redc_dictionary_close(void* dic) { delete (Database*)dic; }

void redc_dictionary_list_entitites(void* dic, EntityCallback callback, void* user) {
  for (const Entity* e : ((Database*)dic)->listed()) {
    std::string code = switches.is("code_var", "absent") ? "" : e->code_variable;
    if (!code.empty() && switches.is("code_var", "qualified")) code = lower(e->name + "." + code);
    callback((void*)e, e->name.c_str(), or_null(e->label), e->selectable, switches.number("virtual"), or_null(code),
             or_null(e->label_variable), user);
  }
}

void redc_dictionary_list_variables(void* dic, const char* entity, VariableCallback callback, void* user) {
  for (Entity& e : ((Database*)dic)->entities) {
    if (upper(e.name) != upper(entity)) continue;
    for (Variable& v : e.variables) {
      std::string type = v.type == STRING ? "STRING" : v.type == REAL ? "REAL" : "INTEGER";
      if (switches.is("type_name", "lower")) type = lower(type);
      // What the integer type means is unpublished, so it is deliberately not the field type.
      callback(&v, v.name.c_str(), or_null(v.label), or_null(v.alias), 40 - v.type, type.c_str(), user);
    }
  }
}

void* redc_run_program(void* dic, const char* spc, CompilerCallback report, ProgressCallback progress) {
  log_start(spc);
  leak_and_chatter();
  if (!switches.is("crash_on", "") && strstr(spc, switches["crash_on"].c_str())) raise(SIGSEGV);
  clock_t started = clock();
  auto session = new Session;
  bool ran = false;
  try {
    ran = run(*(Database*)dic, spc, *session, progress);
  } catch (CompileError& error) {
    report(switches.is("errors", "thrown") && error.code[1] == 'M' ? 0 : 1, 1, error.code.data(), error.message.data(), error.line, 1);
  } catch (const std::exception& error) {
    report(0, 0, nullptr, std::string(error.what()).data(), 0, 0);
    ran = true;  // the partial session is handed back
  }
  if (switches.is("outputs", "by_name")) sort_by_name(*session);
  log_end(*session, started);
  if (ran) return session;
  delete session;
  return nullptr;
}

void* redc_run_program_file(void* dic, const char* file, CompilerCallback report, ProgressCallback progress) {
  return redc_run_program(dic, read_file(file).c_str(), report, progress);
}

int redc_session_output_count(void* session) { return ((Session*)session)->size(); }

void redc_session_output_data(void* session, int index, int* kind, int* dimension, int* n_fields, int* n_rows, char** name) {
  Result& r = ((Session*)session)->at(index);
  *kind = r.output.kind == Table::AREALIST;
  *dimension = r.output.kind == Table::FREQ ? r.output.dimensions.size() : 0;
  *n_fields = r.types.size(), *n_rows = r.output.counts.size(), *name = r.output.name.data();
}

void redc_session_output_fields_type(void* session, int index, int* types, char** names) {
  Result& r = ((Session*)session)->at(index);
  for (size_t i = 0; i < r.types.size(); i++) types[i] = r.types[i], names[i] = r.names[i].data();
}

void redc_session_output_iterate(void* session, int index, RowCallback callback, void* user) {
  auto iterate = [&] { ((Session*)session)->at(index).iterate(callback, user); };
  if (switches.is("thread", "other")) std::thread(iterate).join();
  else iterate();
}

// These four are absent from some versions; the test fixture links a second library without them.
char* redc_info() { return redc_version(); }
void redc_session_close(void* session) {
  if (switches.is("close", "crash")) raise(SIGSEGV);
  delete (Session*)session;
}
void redc_create_database(const char*, const char*) { abort(); }
void redc_plugins_load_plugin(const char*) { abort(); }
}
#pragma GCC visibility pop
