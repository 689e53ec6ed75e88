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
	s.cell = column.Resize(s.cell, batch.Len())
	if len(t.by) == 0 {
		clear(s.cell)
	}
	steps, cells := make([]step, len(t.by)), 1
	for d, c := range t.by {
		if err := batch.Column(c, scan.NoAnswerCodes, &s.vector); err != nil {
			return nil, err
		}
		numbers := make([]uint32, s.vector.Values.Len())
		for entry := range numbers {
			numbers[entry] = uint32(found.values[d].Add(s.vector.Values, entry))
		}
		radix := found.values[d].Len()
		if steps[d].radix, cells = uint64(radix), cells*radix; d == 0 {
			column.Lookup(&s.vector, numbers, s.cell)
		} else if cells <= maxDenseCells {
			combine(s.cell, &s.vector, numbers, uint32(radix))
		} else {
			steps[d].sparse = combineSparse(s.cell, &s.vector, numbers, uint64(radix))
			cells = len(steps[d].sparse)
		}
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
		if found.counts[i] = int64(s.counts[cell]); t.weight != nil {
			found.weights = append(found.weights, s.weights[cell])
		}
	}
	for d, step := range slices.Backward(steps) {
		found.numbers[d] = step.undo(occurring)
	}
	return found, nil
}

// undo takes the last dimension out of cells' numbers, and returns its share.
func (s step) undo(cells []uint32) []uint32 {
	numbers := make([]uint32, len(cells))
	for i, cell := range cells {
		if s.sparse == nil {
			numbers[i], cells[i] = cell%uint32(s.radix), cell/uint32(s.radix)
		} else {
			numbers[i], cells[i] = uint32(s.sparse[cell]%s.radix), uint32(s.sparse[cell]/s.radix)
		}
	}
	return numbers
}

func combine(cell []uint32, v *column.Vector, numbers []uint32, radix uint32) {
	switch v.Shape {
	case column.Small:
		var padded [256]uint32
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

func combineSparse(cell []uint32, v *column.Vector, numbers []uint32, radix uint64) (sparse []uint64) {
	seen := make(map[uint64]uint32, len(cell)/4)
	for row := range cell {
		wide := uint64(cell[row])*radix + uint64(numbers[v.Entry(row)])
		number, ok := seen[wide]
		if !ok {
			number, sparse = uint32(len(sparse)), append(sparse, wide)
			seen[wide] = number
		}
		cell[row] = number
	}
	return sparse
}

// countCells counts alternate rows apart, so that a common cell does not wait on its own last store.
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
	s.perRow, s.weights = column.Resize(s.perRow, len(s.cell)), column.Resize(s.weights, cells)
	column.Lookup(&s.vector, perEntry, s.perRow)
	clear(s.weights)
	for row, cell := range s.cell {
		s.weights[cell] += s.perRow[row]
	}
	return nil
}
