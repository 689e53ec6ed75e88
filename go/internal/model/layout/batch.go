package layout

import (
	"cmp"

	"rxdb/go/internal/model/schema"
)

// BatchRows is how many rows to hand out at once, so that memory does not grow with a table's width.
func BatchRows(columns []Column) int {
	const mostBytes = 96 << 20
	return rowsWithin(mostBytes, columns, bitsInArrow)
}

// GroupRows is how many rows to write at once. They wait compressed, so a row group can be longer
// than a batch. Each column of a group has a fixed cost, which would dominate in a short one.
func GroupRows(columns []Column) int {
	const mostBytes = 64 << 20
	asStored := func(v *schema.Variable) int { return cmp.Or(v.StoredBits, bitsInArrow(v)) }
	return rowsWithin(mostBytes, columns, asStored)
}

func bitsInArrow(v *schema.Variable) int { return 8 * (4 + v.Width) }

func rowsWithin(mostBytes int, columns []Column, bitsOf func(*schema.Variable) int) int {
	const (
		mostRows             = 1 << 17
		mostBytesOfOneColumn = 16 << 20
	)
	rowBits := 1
	widest := 1
	for _, c := range columns {
		if c.Role == Variable {
			rowBits += bitsOf(c.Variable)
			widest = max(widest, c.Variable.Width)
		}
	}
	return max(1, min(mostRows, 8*mostBytes/rowBits, mostBytesOfOneColumn/widest))
}
