#include "arrow_abi.h"

// Makes a stream that Go exported, and all that comes out of it, harmless in a forked child.
void guard_stream(struct ArrowArrayStream *stream);
