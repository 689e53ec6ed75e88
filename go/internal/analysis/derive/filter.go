package derive

import (
	"context"
	"slices"

	"rxdb/go/internal/analysis/expression"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
)

// Filter says which rows to keep. The zero value keeps all.
type Filter struct {
	// Where is a condition, or nil.
	Where *string `json:"where"`
	// Sample is the share of the rows of SampleBy to keep, or nil. By default that is the entity that is read.
	Sample   *float64 `json:"sample"`
	SampleBy string   `json:"sample_by"`
	Seed     int64    `json:"seed"`
}

// Drops reports whether the filter may drop a row.
func (f Filter) Drops() bool { return f.Where != nil || f.Sample != nil }

// Scan plans a pass over the rows of a request that the filter keeps.
func (f Filter) Scan(ctx context.Context, source scan.Source, request scan.Request) (*scan.Scan, error) {
	var sieves []sieve
	if f.Sample != nil || f.SampleBy != "" {
		s, err := newSampler(source, request.Entity, f)
		if err != nil {
			return nil, err
		}
		sieves = append(sieves, s)
	}
	if f.Where != nil {
		x, err := expression.Condition(ctx, source, request.Entity, *f.Where)
		if err != nil {
			return nil, err
		}
		sieves = append(sieves, condition{x.Begin(request.Selection)})
	}
	for _, s := range sieves {
		request.Columns = slices.Concat(request.Columns, s.Columns())
	}
	planned, err := source.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, s := range sieves {
		planned = planned.Through(s)
		planned.Rows = scan.UnknownRows
	}
	return planned, nil
}

// sieve is a layer that drops rows by some columns.
type sieve interface {
	scan.Layer
	Columns() []layout.Column
}

type condition struct{ *expression.Run }

func (c condition) NewWrapper(ctx context.Context) func(scan.Batch) (scan.Batch, error) {
	evaluator := c.NewEvaluator(ctx)
	var truths column.Vector
	var marks []uint8 // for a result of more than one byte a row
	kept := []uint32{}
	return func(batch scan.Batch) (scan.Batch, error) {
		if err := evaluator.Evaluate(batch, scan.Nulls, &truths); err != nil {
			return nil, err
		}
		isTrue := make([]uint8, truths.Values.Len())
		for entry, value := range truths.Values.Ints {
			if truths.Values.State(entry) == column.Valid {
				isTrue[entry] = uint8(value)
			}
		}
		if truths.Shape == column.Small {
			kept = marked(kept, truths.Small, isTrue)
		} else {
			marks = column.Resize(marks, batch.Len())
			column.Lookup(&truths, isTrue, marks)
			kept = marked(kept, marks, []uint8{0, 1})
		}
		batch.Keep(kept)
		return batch, nil
	}
}

// marked lists the rows whose entry is marked 1 and not 0.
// It writes every row and moves on by the mark, to spare a branch.
func marked(buffer []uint32, entries, marks []uint8) []uint32 {
	var padded [256]uint8 // spares a bounds check
	copy(padded[:], marks)
	rows := column.Resize(buffer, len(entries))
	n := 0
	for row, entry := range entries {
		rows[n] = uint32(row)
		n += int(padded[entry])
	}
	return rows[:n]
}
