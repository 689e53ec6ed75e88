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

// GroupRows is how many rows to write at once. That is a batch, which is the quickest to read, unless it is so
// short that the fixed cost of each column would dominate. Rows wait compressed, so the group can then be longer.
func GroupRows(columns []Column) int {
	const longEnough, mostBytes = 1 << 15, 64 << 20
	if rows := BatchRows(columns); rows >= longEnough {
		return rows
	}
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
