package diff

import (
	"context"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
)

// tally condenses one side of a table. Each value is tied to its key, so batches and the areas' order play no part.
type tally struct {
	// areas is those that have rows, in the side's order.
	areas  []areaTally
	places map[string]int
	// fieldSums has a sum for each field, over all areas.
	fieldSums []uint64
}

type areaTally struct {
	code string
	rows int64
	// sum is over all fields.
	sum uint64
}

// area is empty for a code that has no rows.
func (t *tally) area(code string) areaTally {
	if place, found := t.places[code]; found {
		return t.areas[place]
	}
	return areaTally{}
}

func (t *tally) add(batch *tally) {
	for _, area := range batch.areas {
		place, found := t.places[area.code]
		if !found {
			place = len(t.areas)
			t.places[area.code] = place
			t.areas = append(t.areas, areaTally{code: area.code})
		}
		t.areas[place].rows += area.rows
		t.areas[place].sum += area.sum
	}
	for i, sum := range batch.fieldSums {
		t.fieldSums[i] += sum
	}
}

func tallyOf(ctx context.Context, s *scan.Scan, t table, side int, advance func(rows int)) (*tally, error) {
	whole := &tally{places: map[string]int{}, fieldSums: make([]uint64, len(t.fields))}
	produce := func(s *summer, batch scan.Batch) (*tally, error) { return s.tally(batch, t, side) }
	err := scan.Map(ctx, s, produce, func(batch *tally) error {
		whole.add(batch)
		for _, area := range batch.areas {
			advance(int(area.rows))
		}
		return nil
	})
	return whole, err
}

// summer is one worker's buffers.
type summer struct {
	identities      scan.Identities
	vector          column.Vector
	weights, hashes []uint64
}

func (s *summer) tally(batch scan.Batch, t table, side int) (*tally, error) {
	if err := s.identities.Read(batch, t.entities[side]); err != nil {
		return nil, err
	}
	found := &tally{fieldSums: make([]uint64, len(t.fields))}
	s.weights = column.Resize(s.weights, batch.Len())
	for _, run := range s.identities.Scopes {
		found.areas = append(found.areas, areaTally{code: run.Code, rows: int64(run.Rows.Len())})
		scope := digest.ScopeOf(run.Code)
		for row := run.Rows.Lo; row < run.Rows.Hi; row++ {
			s.weights[row] = uint64(scope.Link(s.identities.Seqs[row])) | 1 // an odd factor loses no bits
		}
	}
	for i, f := range t.fields {
		if err := f.read(batch, side, &s.vector); err != nil {
			return nil, err
		}
		s.hashes = s.vector.Values.Hashes(s.hashes)
		// Without a weight for the field, two variables could swap their values unseen.
		fieldWeight := column.Mix(uint64(i)) | 1
		for j, run := range s.identities.Scopes {
			sum := s.weightedSum(run.Rows)
			found.fieldSums[i] += sum
			found.areas[j].sum += sum * fieldWeight
		}
	}
	return found, nil
}

// weightedSum adds up weight × hash over some rows of the vector.
func (s *summer) weightedSum(rows column.Span) (sum uint64) {
	weights := s.weights[rows.Lo:rows.Hi]
	hashes := s.hashes
	if s.vector.Shape == column.Small {
		for i, entry := range s.vector.Small[rows.Lo:rows.Hi] {
			sum += weights[i] * hashes[entry]
		}
		return sum
	}
	for i, weight := range weights {
		sum += weight * hashes[s.vector.Entry(rows.Lo+i)]
	}
	return sum
}
