// Our own declarations of RedEngine's public C API, and the calls into it.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// Must match freq.Field.
typedef struct {
  int32_t type;
  uint32_t length;
  int64_t bits;
} red_field;

// Each returns NULL, or else what went wrong.
const char *red_open_library(const char *path, void **library);
const char *red_start(void *library);

void *red_symbol(void *library, const char *name);

const char *red_version(void);
bool red_can_close_sessions(void);
void *red_open(const char *path);
void red_list_entities(void *dictionary);
void red_list_variables(void *dictionary, const char *entity);
void *red_run(void *dictionary, const char *program);
int red_output_count(void *session);
const char *red_output_name(void *session, int index, int *rows);
// Returns the number of rows that the engine announced, or -1 if the rows could not be gathered.
int red_read_output(void *session, int index, bool every_label);
void red_close_session(void *session);
