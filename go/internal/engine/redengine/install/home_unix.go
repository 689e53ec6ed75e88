//go:build unix

package install

// #include <stdlib.h>
// static const char *rxdb_home(void) { return getenv("RXDB_HOME"); }
import "C"

// Home is RXDB_HOME as it is now. Go's copy of the environment misses what Python has set since the library loaded.
func Home() string { return C.GoString(C.rxdb_home()) }
