// Package combos numbers the combinations of values that a batch's rows have.
package combos

import (
	"slices"

	"rxdb/go/internal/model/column"
)

// maxDense is the most combinations to number by arithmetic. Beyond it, only those that occur get a number.
const maxDense = 1 << 20

// Numbering gives each row a cell: a number with a digit for each vector that is added.
// A digit is a value's place in its vector's dictionary. A Numbering keeps its buffers from batch to batch.
type Numbering struct {
	// Cell is each row's, and is below Cells.
	Cell  []uint32
	Cells int

	steps  []step
	counts []uint32
}

// step undoes one dimension's share in a cell's number.
type step struct {
	radix uint64
	// sparse, if not nil, gives the number that a cell had before it was renumbered.
	sparse []uint64
}

// Reset begins a batch, with every row in one cell.
func (n *Numbering) Reset(rows int) {
	n.Cell = column.Resize(n.Cell, rows)
	n.Cells = 1
	n.steps = n.steps[:0]
}

// Add splits the cells by one more vector, whose entries it adds to an empty dictionary.
func (n *Numbering) Add(v *column.Vector, values *column.Dictionary) {
	numbers := make([]uint32, v.Values.Len())
	for entry := range numbers {
		numbers[entry] = uint32(values.Add(v.Values, entry))
	}
	next := step{radix: uint64(values.Len())}
	n.Cells *= values.Len()
	switch {
	case len(n.steps) == 0:
		column.Lookup(v, numbers, n.Cell)
	case n.Cells <= maxDense:
		combine(n.Cell, v, numbers, uint32(next.radix))
	default:
		next.sparse = combineSparse(n.Cell, v, numbers, next.radix)
		n.Cells = len(next.sparse)
	}
	n.steps = append(n.steps, next)
}

// Count returns the cells that occur, in order, and the rows in every cell.
func (n *Numbering) Count() (occurring, counts []uint32) {
	if len(n.steps) == 0 {
		clear(n.Cell)
	}
	n.counts = countCells(n.counts, n.Cell, n.Cells)
	for cell, rows := range n.counts {
		if rows > 0 {
			occurring = append(occurring, uint32(cell))
		}
	}
	return occurring, n.counts
}

// Digits returns, for each vector, the place in its dictionary of each of some cells' values.
func (n *Numbering) Digits(cells []uint32) [][]uint32 {
	cells = slices.Clone(cells)
	digits := make([][]uint32, len(n.steps))
	for d, step := range slices.Backward(n.steps) {
		digits[d] = step.undo(cells)
	}
	return digits
}

// undo takes the last dimension out of cells' numbers, and returns its share.
func (s step) undo(cells []uint32) []uint32 {
	numbers := make([]uint32, len(cells))
	for i, cell := range cells {
		if s.sparse == nil {
			numbers[i] = cell % uint32(s.radix)
			cells[i] = cell / uint32(s.radix)
		} else {
			wide := s.sparse[cell]
			numbers[i] = uint32(wide % s.radix)
			cells[i] = uint32(wide / s.radix)
		}
	}
	return numbers
}

// combine appends a digit to each row's cell: the number of the row's entry.
func combine(cell []uint32, v *column.Vector, numbers []uint32, radix uint32) {
	switch v.Shape {
	case column.Small:
		var padded [256]uint32 // spares a bounds check
		copy(padded[:], numbers)
		for row, entry := range v.Small[:len(cell)] {
			cell[row] = cell[row]*radix + padded[entry]
		}
	case column.Indexed:
		for row, entry := range v.Index[:len(cell)] {
			cell[row] = cell[row]*radix + numbers[entry]
		}
	default:
		for row := range cell {
			cell[row] = cell[row]*radix + numbers[row]
		}
	}
}

// combineSparse is combine, but renumbers the cells from 0 as they occur. It returns what each would have been.
func combineSparse(cell []uint32, v *column.Vector, numbers []uint32, radix uint64) (sparse []uint64) {
	seen := make(map[uint64]uint32, len(cell)/4)
	for row := range cell {
		wide := uint64(cell[row])*radix + uint64(numbers[v.Entry(row)])
		number, ok := seen[wide]
		if !ok {
			number = uint32(len(sparse))
			sparse = append(sparse, wide)
			seen[wide] = number
		}
		cell[row] = number
	}
	return sparse
}

// countCells gives the number of rows in each cell.
// It counts alternate rows apart, so that a common cell does not wait on its own last store.
func countCells(buffer, cell []uint32, cells int) []uint32 {
	counts := column.Resize(buffer, 2*cells)
	clear(counts)
	for ; len(cell) >= 2; cell = cell[2:] {
		counts[2*cell[0]]++
		counts[2*cell[1]+1]++
	}
	if len(cell) == 1 {
		counts[2*cell[0]]++
	}
	for i := range cells {
		counts[i] = counts[2*i] + counts[2*i+1]
	}
	return counts[:cells]
}
