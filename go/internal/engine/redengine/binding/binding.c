#include "binding.h"

#include <string.h>

#include "_cgo_export.h"

typedef void (*on_diagnostic)(int severity, int code, char *code_text, char *message, int line, int column);
typedef bool (*on_progress)(void *user, int expected, int elapsed, int percent, void *params);
typedef void (*on_row)(int row, int n, int *types, void **cells, void *user);
typedef void (*on_entity)(void *entity, const char *name, const char *label, int selectable, int is_virtual,
                          const char *code_variable, const char *label_variable, void *user);
typedef void (*on_variable)(void *variable, const char *name, const char *label, const char *alias, int type,
                            const char *type_name, void *user);

static struct {
  void (*init)(void);
  char *(*version)(void);
  void *(*dictionary_open)(const char *, on_entity, void *);
  void (*dictionary_close)(void *);
  void (*dictionary_list_entitites)(void *, on_entity, void *);  // the vendor's spelling
  void (*dictionary_list_variables)(void *, const char *, on_variable, void *);
  void *(*run_program)(void *, const char *, on_diagnostic, on_progress);
  int (*session_output_count)(void *);
  void (*session_output_data)(void *, int, int *, int *, int *, int *, char **);
  void (*session_output_fields_type)(void *, int, int *, char **);
  void (*session_output_iterate)(void *, int, on_row, void *);
  void (*session_close)(void *);  // optional
} api;

#define REQUIRE(name) \
  if (!(api.name = red_symbol(library, "redc_" #name))) return "it does not export redc_" #name

const char *red_start(void *library) {
  REQUIRE(init);
  REQUIRE(version);
  REQUIRE(dictionary_open);
  REQUIRE(dictionary_close);
  REQUIRE(dictionary_list_entitites);
  REQUIRE(dictionary_list_variables);
  REQUIRE(run_program);
  REQUIRE(session_output_count);
  REQUIRE(session_output_data);
  REQUIRE(session_output_fields_type);
  REQUIRE(session_output_iterate);
  api.session_close = red_symbol(library, "redc_session_close");
  api.init();
  return NULL;
}

static void take_entity(void *entity, const char *name, const char *label, int selectable, int is_virtual,
                        const char *code_variable, const char *label_variable, void *user) {
  redEntity((char *)name, (char *)label, selectable, (char *)code_variable, (char *)label_variable);
}

static void take_variable(void *variable, const char *name, const char *label, const char *alias, int type,
                          const char *type_name, void *user) {
  redVariable((char *)name, (char *)label, (char *)alias, type, (char *)type_name);
}

static void take_diagnostic(int severity, int code, char *code_text, char *message, int line, int column) {
  // An exception sets only its message.
  redDiagnostic(severity, severity ? code_text : NULL, message, line);
}

static bool keep_going(void *user, int expected, int elapsed, int percent, void *params) { return false; }

const char *red_version(void) { return api.version(); }
bool red_can_close_sessions(void) { return api.session_close != NULL; }
void *red_open(const char *path) { return api.dictionary_open(path, NULL, NULL); }
void red_list_entities(void *dictionary) { api.dictionary_list_entitites(dictionary, take_entity, NULL); }
void red_list_variables(void *dictionary, const char *entity) {
  api.dictionary_list_variables(dictionary, entity, take_variable, NULL);
}
void *red_run(void *dictionary, const char *program) {
  return api.run_program(dictionary, program, take_diagnostic, keep_going);
}
int red_output_count(void *session) { return api.session_output_count(session); }
void red_close_session(void *session) {
  if (api.session_close) api.session_close(session);
}

// Rows are copied here and handed to Go thousands at a time.
enum { NO_VALUE, INTEGER, REAL, TEXT, FIELD_LIMIT = 1 << 14 };
static struct {
  red_field fields[FIELD_LIMIT];
  int used, width;
  char *text;
  size_t text_used, text_capacity;
  bool every_label, failed;
} block;

static void flush(void) {
  if (block.used) redRows(block.fields, block.used, block.width, block.text, block.text_used);
  block.used = block.text_used = 0;
}

// Labels are most of the bytes of a FREQ, and say nothing new of a total or of an ordinary value.
static bool needless_label(int i, int n, int *types, void **cells) {
  if (block.every_label || i % 3 != 1 || i + 1 >= n || types[i + 1] != INTEGER || !cells[i + 1]) return false;
  int64_t mask = *(int64_t *)cells[i + 1];
  return mask == 1 || (mask == 0 && cells[i - 1]);
}

static void copy_text(red_field *field, const char *text) {
  size_t length = strlen(text);
  if (block.text_used + length >= block.text_capacity) {
    size_t capacity = 2 * (block.text_used + length) + 4096;
    char *larger = realloc(block.text, capacity);
    if (!larger) {
      block.failed = true;
      return;
    }
    block.text = larger, block.text_capacity = capacity;
  }
  memcpy(block.text + block.text_used, text, length);
  *field = (red_field){TEXT, length, block.text_used};
  block.text_used += length;
}

static void take_row(int row, int n, int *types, void **cells, void *user) {
  if (block.failed |= n != block.width) return;
  if (block.used + n > FIELD_LIMIT) flush();
  red_field *field = block.fields + block.used;
  block.used += n;
  for (int i = 0; i < n; i++, field++) {
    *field = (red_field){NO_VALUE};
    if (!cells[i]) continue;
    if (types[i] == INTEGER || types[i] == REAL) {
      field->type = types[i];
      memcpy(&field->bits, cells[i], sizeof field->bits);
    } else if (types[i] != TEXT) {
      block.failed = true;
    } else if (!needless_label(i, n, types, cells)) {
      copy_text(field, cells[i]);
    }
  }
}

static const char *describe_output(void *session, int index, int *width, int *rows) {
  int kind = 0, dimensions = 0;
  char *name[64] = {0};  // the vendor's wrapper passes several slots and reads the first
  api.session_output_data(session, index, &kind, &dimensions, width, rows, name);
  return name[0];
}

const char *red_output_name(void *session, int index, int *rows) {
  int width = 0;
  return describe_output(session, index, &width, rows);
}

int red_read_output(void *session, int index, bool every_label) {
  int width = 0, rows = 0;
  describe_output(session, index, &width, &rows);
  if (rows == 0) return 0;
  if (width < 1 || width > FIELD_LIMIT) return -1;
  // The answer is not needed, but every known caller asks before it iterates.
  static int types[FIELD_LIMIT];
  static char *names[FIELD_LIMIT];
  api.session_output_fields_type(session, index, types, names);

  block.width = width, block.every_label = every_label, block.failed = false;
  api.session_output_iterate(session, index, take_row, &block);
  flush();
  return block.failed ? -1 : rows;
}
