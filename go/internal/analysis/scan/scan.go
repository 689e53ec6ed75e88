// Package scan gives the rows of one entity in batches, alike from a database and from a dataset.
package scan

import (
	"cmp"
	"context"
	"math"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Source is a database or a dataset.
type Source interface {
	Schema() *schema.Schema
	// Layout is all the columns of an entity's table.
	Layout(e *schema.Entity) *layout.Layout
	Scan(ctx context.Context, request Request) (*Scan, error)
}

// Request is the rows and columns to scan.
type Request struct {
	Entity    *schema.Entity
	Selection []selection.Area
	// Columns are the entity's generated columns and variables, and its ancestors' variables.
	Columns []layout.Column
	// Labels says that the variables' labels are wanted, even where no value's state depends on them.
	Labels bool
	// Limit is the most rows to give; 0 is all.
	Limit int64
}

// Scan is a planned pass, which can be made any number of times.
type Scan struct {
	Rows int64
	// Occurring has the values of each variable, where an engine had to be asked for them to learn their labels.
	Occurring map[*schema.Variable]*column.Dictionary
	// learned has a copy of each of those variables, with its labels.
	learned map[*schema.Variable]*schema.Variable
	// each visits the segments in order.
	each func(ctx context.Context, visit func(segment) error) error
}

// segment is batches that can be read concurrently.
type segment struct {
	batches []column.Span
	open    func(r *readers, batch int, rows column.Span) storedBatch
}

// Variable is a variable with all that is known of its labels.
func (s *Scan) Variable(v *schema.Variable) *schema.Variable { return cmp.Or(s.learned[v], v) }

// storedBatch is consecutive rows, with their values and states as they are stored.
type storedBatch interface {
	Len() int
	// Column fills into, which is good until the next call. Unless states are wanted, a null's may be wrong.
	Column(c layout.Column, states bool, into *column.Vector) error
}

// readers is one worker's buffers for either kind of source.
type readers struct {
	database databaseBatch
	dataset  datasetBatch
}

func limited(rows, limit int64) int64 {
	if limit == 0 {
		limit = math.MaxInt64
	}
	return min(rows, limit)
}

// Map runs produce on the batches concurrently, each worker with its own S, and consume on the results in order.
func Map[S, T any](
	ctx context.Context, s *Scan, produce func(scratch *S, batch Batch) (T, error), consume func(T) error,
) error {
	return MapOwned(ctx, s, produce, consume, nil)
}

// MapOwned is Map for results that must be freed. Each goes either to consume or, if the scan stops early, to discard.
func MapOwned[S, T any](
	ctx context.Context, s *Scan,
	produce func(scratch *S, batch Batch) (T, error),
	consume func(T) error,
	discard func(T),
) error {
	type worker struct {
		readers
		scratch S
	}
	pool := parallel.NewPool[worker](parallel.Cores())
	left := int(s.Rows)
	return s.each(ctx, func(seg segment) error {
		batches := firstRows(seg.batches, left)
		left -= column.Total(batches)
		work := parallel.Pooled(pool, func(w *worker, i int) (T, error) {
			stored := seg.open(&w.readers, i, batches[i])
			return produce(&w.scratch, Batch{scan: s, stored: stored})
		})
		return parallel.Stream(ctx, pool.Size(), parallel.Numbered(len(batches), work), consume, discard)
	})
}

// firstRows cuts batches short after so many rows.
func firstRows(batches []column.Span, wanted int) (first []column.Span) {
	for _, rows := range batches {
		if wanted <= 0 {
			break
		}
		rows.Hi = min(rows.Hi, rows.Lo+wanted)
		first = append(first, rows)
		wanted -= rows.Len()
	}
	return first
}
