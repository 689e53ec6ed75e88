// Command capi is the C edge of rxdb, built as a shared library for the Python package.
// Control crosses it as JSON and data as Arrow C streams. Each ops_*.go file registers some operations.
package main

// #include <stdint.h>
// #include <stdlib.h>
import "C"

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
	"unsafe"
)

func main() {}

// ballast is never touched, so it takes no memory. It spares short calls a collection for every few megabytes.
var ballast []byte

// tuneCollector waits for the first call, because RedEngine's workers load this library too and tune it their own way.
// The heap is mostly reused buffers without pointers, so collecting sooner costs little and lowers the peak.
var tuneCollector = sync.OnceFunc(func() {
	debug.SetGCPercent(50)
	ballast = make([]byte, 32<<20)
	runtime.KeepAlive(ballast)
})

//export rxdb_begin
func rxdb_begin(operation, request *C.char) C.uint64_t {
	tuneCollector()
	return C.uint64_t(begin(C.GoString(operation), []byte(C.GoString(request))))
}

//export rxdb_wait
func rxdb_wait(id C.uint64_t, milliseconds C.int) *C.char {
	patience := time.Duration(milliseconds) * time.Millisecond
	reply := wait(uint64(id), patience)
	return C.CString(string(reply))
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
func rxdb_release(h C.uint64_t) { drop(uint64(h)) }
