// Command capi is the C edge of rxdb, built as a shared library for the Python package.
// Control crosses it as JSON and data as Arrow C streams. Each ops_*.go file registers some operations.
package main

// #include <stdint.h>
// #include <stdlib.h>
import "C"

import (
	"runtime/debug"
	"time"
	"unsafe"
)

func main() {}

// The heap is mostly reused buffers without pointers, so collecting sooner costs little and lowers the peak.
func init() { debug.SetGCPercent(50) }

// ballast is never touched, so it takes no memory. It spares short calls a collection for every few megabytes.
//
//lint:ignore U1000 it only has to stay reachable
var ballast = make([]byte, 32<<20)

//export rxdb_begin
func rxdb_begin(operation, request *C.char) C.uint64_t {
	return C.uint64_t(begin(C.GoString(operation), []byte(C.GoString(request))))
}

//export rxdb_wait
func rxdb_wait(id C.uint64_t, milliseconds C.int) *C.char {
	return C.CString(string(wait(uint64(id), time.Duration(milliseconds)*time.Millisecond)))
}

//export rxdb_cancel
func rxdb_cancel(id C.uint64_t) {
	if c, ok := calls.get(uint64(id)); ok {
		c.cancel()
	}
}

//export rxdb_free_reply
func rxdb_free_reply(reply *C.char) { C.free(unsafe.Pointer(reply)) }

//export rxdb_release
func rxdb_release(h C.uint64_t) {
	if r, ok := handles.take(uint64(h)); ok {
		r.release()
	}
}
