// The destructor of stream capsules. It is C because Python runs it while exceptions unwind,
// where a callback into Python crashes.
#include <stdlib.h>

#include "arrow_abi.h"
#include "rxdb.h"

static void *(*capsule_pointer)(void *capsule, const char *name);

const char *rxdb_capsule_name(void) { return "arrow_array_stream"; }

static void destroy_capsule(void *capsule) {
  struct ArrowArrayStream *stream = capsule_pointer(capsule, rxdb_capsule_name());
  if (stream && stream->release) stream->release(stream);
  free(stream);
}

void *rxdb_capsule_destructor(void *get_pointer) {
  capsule_pointer = get_pointer;
  return destroy_capsule;
}
