package main

// #include <stdlib.h>
// #include "guard.h"
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/cdata"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
)

// exportStream returns the address of a new ArrowArrayStream over the table, which calls done when it is released.
func exportStream(table *result.Table, done func()) uintptr {
	reader := table.Reader(context.Background(), nameKind, done)
	defer reader.Release()
	stream := C.calloc(1, C.sizeof_struct_ArrowArrayStream)
	cdata.ExportRecordReader(reader, (*cdata.CArrowArrayStream)(stream))
	C.guard_stream((*C.struct_ArrowArrayStream)(stream))
	return uintptr(unsafe.Pointer(stream))
}

// nameKind puts an error's type in its text, which is all that an Arrow stream can carry.
func nameKind(err error) error { return fmt.Errorf("rxdb.%s: %w", fault.KindOf(err), err) }
