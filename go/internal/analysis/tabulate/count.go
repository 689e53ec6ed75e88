package tabulate

import (
	"rxdb/go/internal/analysis/combos"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
)

type scratch struct {
	vector    column.Vector
	numbering combos.Numbering
	// weights has each row's, where there is a weight.
	weights []float64
	reals   buffers[float64]
	ints    buffers[int64]
}

// buffers serve to sum something over the rows of each cell.
type buffers[T int64 | float64] struct{ perRow, perCell []T }

// countBatch gives the cells that occur in a batch, with their totals.
func (t *tabulation) countBatch(s *scratch, batch scan.Batch) (*cells, error) {
	found := newCells(len(t.by), t.ints, t.reals)
	if batch.Len() == 0 {
		return found, nil
	}
	s.numbering.Reset(batch.Len())
	for d, c := range t.by {
		if err := batch.Column(c, scan.NoAnswerCodes, &s.vector); err != nil {
			return nil, err
		}
		s.numbering.Add(&s.vector, &found.values[d])
	}
	occurring, counts := s.numbering.Count()
	found.numbers = s.numbering.Digits(occurring)
	found.ints[0] = make([]int64, len(occurring))
	for i, cell := range occurring {
		found.ints[0][i] = int64(counts[cell])
	}
	if t.Zeros {
		found.ints[t.listed] = make([]int64, len(occurring))
	}
	s.weights = s.weights[:0]
	if t.weight != nil {
		if err := batch.Column(*t.weight, scan.Nulls, &s.vector); err != nil {
			return nil, err
		}
		found.reals[0] = s.reals.sum(s, occurring, s.vector.Values.Number)
		s.weights = append(s.weights, s.reals.perRow...)
	}
	for _, q := range t.quantities {
		if err := batch.Column(q.Column, scan.Nulls, &s.vector); err != nil {
			return nil, err
		}
		q.sum(s, occurring, found)
	}
	return found, nil
}

// sum adds up a number for each valid entry of the scratch's vector, by cell. A null adds nothing.
// Each is multiplied by its row's weight, once there are weights.
func (b *buffers[T]) sum(s *scratch, occurring []uint32, numberOf func(entry int) T) []T {
	values := s.vector.Values
	perEntry := make([]T, values.Len())
	for entry := range perEntry {
		if values.State(entry) == column.Valid {
			perEntry[entry] = numberOf(entry)
		}
	}
	b.perRow = column.Resize(b.perRow, len(s.numbering.Cell))
	column.Lookup(&s.vector, perEntry, b.perRow)
	for row, weight := range s.weights {
		b.perRow[row] *= T(weight)
	}
	b.perCell = column.Resize(b.perCell, s.numbering.Cells)
	clear(b.perCell)
	for row, cell := range s.numbering.Cell {
		b.perCell[cell] += b.perRow[row]
	}
	return pick(b.perCell, occurring)
}

func pick[T any](from []T, places []uint32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = from[place]
	}
	return picked
}
