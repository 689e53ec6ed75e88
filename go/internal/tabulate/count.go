package tabulate

import (
	"encoding/binary"

	"rxdb/go/internal/column"
	"rxdb/go/internal/scan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/table"
)

// maxDenseCells is the most combinations to count in an array. Beyond it, only those that occur get a number.
const maxDenseCells = 1 << 20

// tabulation is the cells found so far.
type tabulation struct {
	Request
	by      []table.Column
	weight  *table.Column
	learned map[*schema.Variable]*schema.Variable
	// values numbers each dimension's values, and a cell is their numbers, four bytes each.
	values  []column.Dictionary
	cells   column.Dictionary
	counts  []int64
	weights []float64
}

// counted is one batch's cells, numbered by the batch's own values.
type counted struct {
	values  []column.Dictionary
	cells   []uint32 // a number for each dimension, cell after cell
	counts  []int64
	weights []float64
}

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

func (t *tabulation) countBatch(s *scratch, batch scan.Batch) (*counted, error) {
	found := &counted{values: make([]column.Dictionary, len(t.by))}
	s.cell = column.Resize(s.cell, batch.Len())
	clear(s.cell)
	steps, cells := make([]step, len(t.by)), 1
	for d, c := range t.by {
		if err := batch.Column(c, true, &s.vector); err != nil {
			return nil, err
		}
		numbers := make([]uint32, s.vector.Values.Len())
		for entry := range numbers {
			numbers[entry] = uint32(found.values[d].Add(s.vector.Values, entry))
		}
		radix := found.values[d].Len()
		if steps[d].radix, cells = uint64(radix), cells*radix; cells <= maxDenseCells {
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
	numbers := make([]uint32, len(steps))
	for cell, n := range s.counts {
		if n == 0 {
			continue
		}
		for d, rest := len(steps)-1, uint64(cell); d >= 0; d-- {
			if steps[d].sparse != nil {
				rest = steps[d].sparse[rest]
			}
			numbers[d], rest = uint32(rest%steps[d].radix), rest/steps[d].radix
		}
		found.cells, found.counts = append(found.cells, numbers...), append(found.counts, int64(n))
		if t.weight != nil {
			found.weights = append(found.weights, s.weights[cell])
		}
	}
	return found, nil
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
	if err := batch.Column(*t.weight, false, &s.vector); err != nil {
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

func (t *tabulation) merge(found *counted) error {
	renumbered := make([][]uint32, len(t.by))
	for d := range t.by {
		for entry := range found.values[d].Len() {
			renumbered[d] = append(renumbered[d], uint32(t.values[d].Add(&found.values[d].Values, entry)))
		}
	}
	var key column.Values
	for i, n := range found.counts {
		key.Reset(column.Text)
		for d, number := range found.cells[i*len(t.by):][:len(t.by)] {
			key.Bytes = binary.BigEndian.AppendUint32(key.Bytes, renumbered[d][number])
		}
		key.EndText()
		cell := t.cells.Add(&key, 0)
		if cell == len(t.counts) {
			t.counts, t.weights = append(t.counts, 0), append(t.weights, 0)
		}
		if t.counts[cell] += n; t.weight != nil {
			t.weights[cell] += found.weights[i]
		}
	}
	return nil
}

// value is the number of a cell's value in a dimension.
func (t *tabulation) value(cell uint32, d int) uint32 {
	return binary.BigEndian.Uint32(t.cells.Bytes[4*(int(cell)*len(t.by)+d):])
}
