// A forked child has none of Go's threads, so any callback into Go would hang there.
// Every callback that other libraries hold goes through these guards first.
#include "guard.h"

#include <errno.h>
#include <stddef.h>

#include "rxdb.h"

static volatile int forked;

#ifndef _WIN32
#include <pthread.h>
static void note_fork(void) { forked = 1; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
#endif

int rxdb_forked(void) { return forked; }

// Go uses the same callbacks for everything that it exports, so one copy of each serves.
static struct ArrowArrayStream go_stream;
static void (*go_release_array)(struct ArrowArray *);
static void (*go_release_schema)(struct ArrowSchema *);

static void release_array(struct ArrowArray *array) {
  if (!forked) go_release_array(array);
  array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema) {
  if (!forked) go_release_schema(schema);
  schema->release = NULL;
}

// A consumer may move a child out and release it alone, so each needs the guard.
static void guard_array(struct ArrowArray *array) {
  if (!array || !array->release) return;
  go_release_array = array->release;
  array->release = release_array;
  guard_array(array->dictionary);
  for (int64_t i = 0; i < array->n_children; i++) guard_array(array->children[i]);
}

static void guard_schema(struct ArrowSchema *schema) {
  if (!schema || !schema->release) return;
  go_release_schema = schema->release;
  schema->release = release_schema;
  guard_schema(schema->dictionary);
  for (int64_t i = 0; i < schema->n_children; i++) guard_schema(schema->children[i]);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
  int status = forked ? EIO : go_stream.get_schema(stream, out);
  if (status == 0) guard_schema(out);
  return status;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
  int status = forked ? EIO : go_stream.get_next(stream, out);
  if (status == 0) guard_array(out);
  return status;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
  if (forked) return "rxdb cannot read in a forked process; start workers with the 'spawn' method";
  return go_stream.get_last_error(stream);
}

static void release_stream(struct ArrowArrayStream *stream) {
  if (!forked) go_stream.release(stream);
  stream->release = NULL;
}

void guard_stream(struct ArrowArrayStream *stream) {
  go_stream = *stream;
  stream->get_schema = get_schema;
  stream->get_next = get_next;
  stream->get_last_error = get_last_error;
  stream->release = release_stream;
}
