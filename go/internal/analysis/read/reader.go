package read

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/arrowio"
	"rxdb/go/internal/analysis/labels"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// reader turns a scan into record batches.
type reader struct {
	Request
	scan    *scan.Scan
	columns []layout.Column
	schema  *arrow.Schema
	// By column:
	variables   []*schema.Variable
	categorical []bool

	mu         sync.Mutex
	categories []*labels.Categories // by column, once the first stream has begun
}

type scratch struct {
	vector     column.Vector
	dictionary column.Dictionary
	builder    arrowio.Builder
}

// column reads column i as it will be shown, apart from labels.
func (r *reader) column(s *scratch, batch scan.Batch, i int) (*column.Vector, error) {
	c := r.columns[i]
	withCodes := r.Codes && c.Role == layout.Variable
	form := scan.Nulls
	if withCodes || r.noAnswerCodes {
		form = scan.NoAnswerCodes
	} else if c.Role == layout.State {
		form = scan.States
	}
	if c.Role == layout.State {
		c.Role = layout.Variable
	}
	if err := batch.Column(c, form, &s.vector); err != nil {
		return nil, err
	}
	if r.categorical[i] {
		s.dictionary.Intern(&s.vector, math.MaxInt)
	}
	if withCodes {
		s.vector.Values = schema.Recode(s.vector.Values, r.variables[i].Restoring())
	}
	return &s.vector, nil
}

// findCategories looks at the data first, as every batch must have the same ordered dictionary.
func (r *reader) findCategories(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.categories != nil || !slices.Contains(r.categorical, true) {
		return nil
	}
	occurring, err := r.occurring(ctx)
	if err != nil {
		return err
	}
	r.categories = make([]*labels.Categories, len(r.columns))
	for i, v := range r.variables {
		if r.categorical[i] {
			r.categories[i] = labels.NewCategories(v, occurring[i])
		}
	}
	return nil
}

// occurring returns the distinct values of each categorical column.
func (r *reader) occurring(ctx context.Context) ([]*column.Values, error) {
	values := make([]*column.Values, len(r.columns))
	found := make([]column.Dictionary, len(r.columns))
	allKnown := true
	for i, c := range r.columns {
		if !r.categorical[i] {
			continue
		}
		known := r.scan.Occurring[c.Variable.FullName()]
		if known == nil || r.Drops() {
			allKnown = false
			break
		}
		values[i] = &known.Values
		if !r.Codes {
			values[i] = schema.Recode(values[i], r.variables[i].Hiding())
		}
	}
	if allKnown {
		return values, nil
	}
	for i := range values {
		values[i] = &found[i].Values
	}
	return values, scan.Map(ctx, r.scan, r.valuesIn, func(batch []column.Values) error {
		for i := range found {
			found[i].AddAll(&batch[i])
		}
		return nil
	})
}

// valuesIn lists the entries that a batch's categorical columns use.
func (r *reader) valuesIn(s *scratch, batch scan.Batch) ([]column.Values, error) {
	values := make([]column.Values, len(r.columns))
	for i := range r.columns {
		if !r.categorical[i] {
			continue
		}
		v, err := r.column(s, batch, i)
		if err != nil {
			return nil, err
		}
		values[i] = *v.UsedValues()
	}
	return values, nil
}

func (r *reader) build(s *scratch, batch scan.Batch) (arrow.RecordBatch, error) {
	defer s.builder.Discard()
	for i, c := range r.columns {
		v, err := r.column(s, batch, i)
		switch {
		case err != nil:
			return nil, err
		case c.Role == layout.State:
			s.builder.AddStates(v)
		case r.categorical[i]:
			s.builder.AddCategories(v, r.categories[i].Numbers(v.Values), r.categories[i].Names)
		default:
			s.builder.AddValues(v)
		}
	}
	return s.builder.Finish(r.schema, batch.Len()), nil
}

// errStopped ends a scan whose consumer wants no more.
var errStopped = errors.New("the consumer stopped")

// batches builds ahead on every core, by no more than a batch each.
func (r *reader) batches(ctx context.Context) result.Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		if err := r.findCategories(ctx); err != nil {
			yield(nil, err)
			return
		}
		wanted := true
		give := func(built arrow.RecordBatch) error {
			defer built.Release()
			if built.NumRows() == 0 {
				return nil
			}
			wanted = yield(built, nil)
			if !wanted {
				return errStopped
			}
			return nil
		}
		err := scan.Stream(ctx, r.scan, r.build, give, arrow.RecordBatch.Release)
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}
