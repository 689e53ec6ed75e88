package validate

import (
	"context"
	"errors"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// Recount stores in a file's record what the source's second reading says of a table,
// so that validation needs no source.
func Recount(
	ctx context.Context, records engine.Records, t engine.Projection, into *dataset.FileRecord, pool *Pool,
) error {
	counted := make([]dataset.VariableRecord, len(t.Variables))
	// The links are one more job, after the variables.
	err := parallel.Each(ctx, pool.Size(), len(t.Variables)+1, func(ctx context.Context, i int) error {
		return pool.Do(ctx, func(s *Scratch) (err error) {
			if i == len(t.Variables) {
				into.Links, err = recountLinks(ctx, records, t.Entity)
			} else {
				counted[i], err = s.recountVariable(ctx, records, t.Variables[i])
			}
			return err
		})
	})
	into.Variables = map[string]dataset.VariableRecord{}
	for i, v := range t.Variables {
		into.Variables[v.Name] = counted[i]
	}
	return err
}

func (s *Scratch) recountVariable(
	ctx context.Context, records engine.Records, v *schema.Variable,
) (dataset.VariableRecord, error) {
	var record dataset.VariableRecord
	var counter digest.Counter
	err := records.Count(ctx, v, func(tally engine.Tally) {
		s.hashes = tally.Values.Hashes(s.hashes)
		counter.Add(tally.Values, s.hashes, tally.Counts)
		record.OutOfRange += outOfRange(v, tally)
		if tally.Places == nil {
			return
		}
		if record.Order == nil {
			record.Order = new(digest.Sum)
		}
		*record.Order += digest.OrderOfTally(s.hashes, tally.Places)
	})
	record.Frequencies = counter.Frequencies()
	record.Coding = records.Coding(v)
	return record, err
}

// outOfRange passes over reals, whose ranges are declared in stored or scaled units at whim.
func outOfRange(v *schema.Variable, tally engine.Tally) (rows int64) {
	if v.KeptCodes || len(v.Ranges) == 0 {
		return 0
	}
	for i, value := range tally.Values.Ints {
		if !v.InRange(float64(value)) && tally.Values.State(i) == column.Valid {
			rows += tally.Counts[i]
		}
	}
	return rows
}

// recountLinks returns nil for the root, and where the engine has no second way to the links.
func recountLinks(ctx context.Context, records engine.Records, e *schema.Entity) (*digest.Sum, error) {
	if e.IsRoot() {
		return nil, nil
	}
	var links digest.Sum
	err := records.CountChildren(ctx, e, func(families engine.Families) {
		scope := digest.ScopeOf(families.Scope)
		for i, children := range families.Children {
			links += digest.Sum(children) * scope.Link(int64(families.FirstSeq+i))
		}
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return &links, err
}
