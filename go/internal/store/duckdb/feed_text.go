package duckdb

/*
#include <stdint.h>
void duckdb_unsafe_vector_assign_string_element_len(void *vector, uint64_t row, const char *text, uint64_t length);

static void assign_texts(void *vector, const char *bytes, const uint32_t *bounds, uint64_t rows) {
	for (uint64_t row = 0; row < rows; row++) {
		uint32_t start = bounds[2 * row], end = bounds[2 * row + 1];
		duckdb_unsafe_vector_assign_string_element_len(vector, row, bytes + start, end - start);
	}
}
*/
import "C"
import (
	"unsafe"

	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/model/column"
)

// textBuffers hands DuckDB a vector's texts in one call, since a call from Go for each would cost more than the text.
type textBuffers struct {
	bounds []uint32 // each row's start and end
}

func (b *textBuffers) fill(into bindings.Vector, from *column.Vector, rows column.Span) {
	b.bounds = b.bounds[:0]
	for row := rows.Lo; row < rows.Hi; row++ {
		entry := from.Entry(row)
		end := from.Values.Ends[entry]
		b.bounds = append(b.bounds, end-uint32(len(from.Values.Text(entry))), end)
	}
	bytes := from.Values.Bytes
	if len(bytes) == 0 {
		bytes = []byte{0}
	}
	text := (*C.char)(unsafe.Pointer(&bytes[0]))
	C.assign_texts(into.Ptr, text, (*C.uint32_t)(&b.bounds[0]), C.uint64_t(rows.Len()))
}
