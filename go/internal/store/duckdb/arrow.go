package duckdb

// The bindings wrap these two functions only under a build tag, which every go command would then need.

/*
#include <stdint.h>
#include <stdlib.h>
void *duckdb_to_arrow_schema(void *options, void *types, char **names, uint64_t count, void *out);
void *duckdb_data_chunk_to_arrow(void *options, void *chunk, void *out);
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/base/fault"
)

func arrowSchema(options bindings.ArrowOptions, statement bindings.PreparedStatement) (*arrow.Schema, error) {
	count := bindings.PreparedStatementColumnCount(statement)
	types := make([]unsafe.Pointer, count)
	names := make([]*C.char, count)
	taken := map[string]bool{}
	for i := range count {
		name := claimNumbered(taken, bindings.PreparedStatementColumnName(statement, i))
		logical := bindings.PreparedStatementColumnLogicalType(statement, i)
		defer bindings.DestroyLogicalType(&logical)
		types[i] = logical.Ptr
		names[i] = C.CString(name)
		defer C.free(unsafe.Pointer(names[i]))
	}
	out := C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowSchema{})))
	defer C.free(out)
	failure := C.duckdb_to_arrow_schema(options.Ptr, unsafe.Pointer(&types[0]), &names[0], C.uint64_t(count), out)
	if err := conversionError(failure); err != nil {
		return nil, err
	}
	defer cdata.ReleaseCArrowSchema((*cdata.CArrowSchema)(out))
	return cdata.ImportCArrowSchema((*cdata.CArrowSchema)(out))
}

// claimNumbered numbers a name until it is free. A join can repeat one, and a row keyed by names would lose a value.
func claimNumbered(taken map[string]bool, stem string) string {
	name := stem
	for n := 1; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	taken[name] = true
	return name
}

func arrowBatch(
	options bindings.ArrowOptions, schema *arrow.Schema, chunk bindings.DataChunk,
) (arrow.RecordBatch, error) {
	out := C.calloc(1, C.size_t(unsafe.Sizeof(cdata.CArrowArray{})))
	defer C.free(out)
	failure := C.duckdb_data_chunk_to_arrow(options.Ptr, chunk.Ptr, out)
	if err := conversionError(failure); err != nil {
		return nil, err
	}
	defer cdata.ReleaseCArrowArray((*cdata.CArrowArray)(out))
	return cdata.ImportCRecordBatchWithSchema((*cdata.CArrowArray)(out), schema)
}

func conversionError(pointer unsafe.Pointer) error {
	data := bindings.ErrorData{Ptr: pointer}
	defer bindings.DestroyErrorData(&data)
	if pointer == nil || !bindings.ErrorDataHasError(data) {
		return nil
	}
	return fault.New(fault.Usage, "the result has no Arrow form: %s", bindings.ErrorDataMessage(data))
}
