package tabulate

import (
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
)

// maxDenseCells is the most combinations to count in an array. Beyond it, only those that occur get a number.
const maxDenseCells = 1 << 20

type scratch struct {
	vector  column.Vector
	cell    []uint32 // of each row
	counts  []uint32
	weights []float64
	perRow  []float64
}

// step undoes one dimension's share in a cell's number.
type step struct {
	radix uint64
	// sparse, if not nil, gives the number that a cell had before it was renumbered.
	sparse []uint64
}

func (t *tabulation) countBatch(s *scratch, batch scan.Batch) (*cells, error) {
	found := newCells(len(t.by))
	steps, cells, err := t.numberCells(s, batch, found.values)
	if err != nil {
		return nil, err
	}
	s.counts = countCells(s.counts, s.cell, cells)
	if err := t.weigh(s, batch, cells); err != nil {
		return nil, err
	}
	occurring := s.cell[:0]
	for cell, n := range s.counts {
		if n > 0 {
			occurring = append(occurring, uint32(cell))
		}
	}
	found.counts = make([]int64, len(occurring))
	for i, cell := range occurring {
		found.counts[i] = int64(s.counts[cell])
		if t.weight != nil {
			found.weights = append(found.weights, s.weights[cell])
		}
	}
	for d, step := range slices.Backward(steps) {
		found.numbers[d] = step.undo(occurring)
	}
	return found, nil
}

// numberCells puts each row's cell in s.cell, as a number below cells with a digit for each dimension.
// A digit is a value's place in its dimension's dictionary, which this fills.
func (t *tabulation) numberCells(
	s *scratch, batch scan.Batch, values []column.Dictionary,
) (steps []step, cells int, err error) {
	s.cell = column.Resize(s.cell, batch.Len())
	if len(t.by) == 0 {
		clear(s.cell)
	}
	steps = make([]step, len(t.by))
	cells = 1
	for d, c := range t.by {
		if err := batch.Column(c, scan.NoAnswerCodes, &s.vector); err != nil {
			return nil, 0, err
		}
		numbers := make([]uint32, s.vector.Values.Len())
		for entry := range numbers {
			numbers[entry] = uint32(values[d].Add(s.vector.Values, entry))
		}
		radix := values[d].Len()
		steps[d].radix = uint64(radix)
		cells *= radix
		switch {
		case d == 0:
			column.Lookup(&s.vector, numbers, s.cell)
		case cells <= maxDenseCells:
			combine(s.cell, &s.vector, numbers, uint32(radix))
		default:
			steps[d].sparse = combineSparse(s.cell, &s.vector, numbers, uint64(radix))
			cells = len(steps[d].sparse)
		}
	}
	return steps, cells, nil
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

// weigh sums the weights of each cell. A record whose weight is null adds nothing.
func (t *tabulation) weigh(s *scratch, batch scan.Batch, cells int) error {
	if t.weight == nil {
		return nil
	}
	if err := batch.Column(*t.weight, scan.Nulls, &s.vector); err != nil {
		return err
	}
	values := s.vector.Values
	perEntry := make([]float64, values.Len())
	for entry := range perEntry {
		if values.State(entry) == column.Valid {
			perEntry[entry] = values.Number(entry)
		}
	}
	s.perRow = column.Resize(s.perRow, len(s.cell))
	s.weights = column.Resize(s.weights, cells)
	column.Lookup(&s.vector, perEntry, s.perRow)
	clear(s.weights)
	for row, cell := range s.cell {
		s.weights[cell] += s.perRow[row]
	}
	return nil
}
