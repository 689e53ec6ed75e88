package dataset

import "rxdb/go/internal/model/column"

// RowInScope is the row of the record with a number, given the rows of its identity scope. It fails if there is none.
func RowInScope(scope column.Span, seq int64) (row int, exists bool) {
	return scope.Lo + int(seq) - 1, 1 <= seq && seq <= int64(scope.Len())
}
