// Package scan gives the rows of one entity in batches, alike from a database and from a dataset.
package scan

import (
	"cmp"
	"context"
	"slices"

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

// Derived is a source that adds variables to another. It has its own entities and variables, of the same names.
type Derived interface {
	Source
	Base() Source
}

// Stored returns the database or dataset beneath a source.
func Stored(source Source) Source {
	for {
		derived, isDerived := source.(Derived)
		if !isDerived {
			return source
		}
		source = derived.Base()
	}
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

// UnknownRows is the length of a scan that drops rows as it goes.
const UnknownRows = -1

// Scan is a planned pass, which can be made any number of times.
type Scan struct {
	Rows int64
	// Occurring has the values of each variable by its full name, where an engine had to be asked for them
	// to learn their labels.
	Occurring map[string]*column.Dictionary
	// learned has a copy of each of those variables, with its labels.
	learned map[string]*schema.Variable
	// stored is the rows to read, before any layer drops some.
	stored int64
	layers []Layer
	// each visits the segments in order.
	each func(ctx context.Context, visit func(segment) error) error
}

// Layer changes the batches of a scan: it adds a column, or drops rows.
type Layer interface {
	// Prepare comes before each pass.
	Prepare(ctx context.Context) error
	// NewWrapper returns what one worker applies to each of its batches.
	NewWrapper(ctx context.Context) func(Batch) (Batch, error)
}

// Through returns the scan with one more layer.
func (s *Scan) Through(layer Layer) *Scan {
	layered := *s
	layered.layers = append(slices.Clone(s.layers), layer)
	return &layered
}

// segment is batches that can be read concurrently. Each is ascending spans.
type segment struct {
	batches [][]column.Span
	open    func(r *readers, batch int, rows []column.Span) storedBatch
}

// Variable is a variable with all that is known of its labels.
func (s *Scan) Variable(v *schema.Variable) *schema.Variable {
	if s.learned == nil {
		return v
	}
	return cmp.Or(s.learned[v.FullName()], v)
}

// storedBatch is some rows, with their values and states as they are stored.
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

// newScan is of so many rows, or of the first limit of them unless that is 0.
func newScan(rows, limit int64) *Scan {
	rows = min(rows, cmp.Or(limit, rows))
	return &Scan{Rows: rows, stored: rows}
}

// Map runs produce on the batches concurrently, each worker with its own S, and consume on the results in order.
func Map[S, T any](
	ctx context.Context, s *Scan, produce func(scratch *S, batch Batch) (T, error), consume func(T) error,
) error {
	return pass(ctx, s, produce, consume, nil, 0)
}

// openingRows is the size of a stream's first batch.
const openingRows = 1 << 13

// Stream is Map for large results that must be freed. Each goes either to consume or, if the scan stops early, to
// discard. It works ahead only once consume has taken a short first batch, which is all that many consumers want.
func Stream[S, T any](
	ctx context.Context, s *Scan,
	produce func(scratch *S, batch Batch) (T, error),
	consume func(T) error,
	discard func(T),
) error {
	return pass(ctx, s, produce, consume, discard, openingRows)
}

// pass begins with a batch of at most firstRows on its own, unless that is 0.
func pass[S, T any](
	ctx context.Context, s *Scan,
	produce func(scratch *S, batch Batch) (T, error),
	consume func(T) error,
	discard func(T),
	firstRows int,
) error {
	for _, layer := range s.layers {
		if err := layer.Prepare(ctx); err != nil {
			return err
		}
	}
	type worker struct {
		batcher
		scratch S
	}
	pool := parallel.NewPool[worker](parallel.Cores())
	left := int(s.stored)
	opened := firstRows == 0
	return s.each(ctx, func(seg segment) error {
		run := func(pieces []piece) error {
			work := parallel.Pooled(pool, func(w *worker, i int) (T, error) {
				batch, err := w.wrap(ctx, s, seg.open(&w.readers, pieces[i].batch, pieces[i].rows))
				if err != nil {
					return *new(T), err
				}
				return produce(&w.scratch, batch)
			})
			return parallel.Stream(ctx, pool.Size(), parallel.Numbered(len(pieces), work), consume, discard)
		}
		var pieces []piece
		for i, spans := range seg.batches {
			if left > 0 {
				pieces = append(pieces, piece{batch: i, rows: column.First(spans, left)})
			}
			left -= column.Total(spans)
		}
		if !opened && len(pieces) > 1 {
			opened = true
			opening := pieces[0].take(firstRows)
			if err := run([]piece{opening}); err != nil {
				return err
			}
			if len(pieces[0].rows) == 0 {
				pieces = pieces[1:]
			}
		}
		return run(pieces)
	})
}

// piece is some rows of one of a segment's batches.
type piece struct {
	batch int
	rows  []column.Span
}

// take removes the first rows of a piece, and returns them.
func (p *piece) take(rows int) piece {
	first := column.First(p.rows, rows)
	rest := column.Span{Lo: column.Hull(first).Hi, Hi: column.Hull(p.rows).Hi}
	p.rows = column.Within(p.rows, rest)
	return piece{batch: p.batch, rows: first}
}

// batcher is what one worker needs to make batches.
type batcher struct {
	readers
	read     readBatch
	wrappers []func(Batch) (Batch, error)
}

func (b *batcher) wrap(ctx context.Context, s *Scan, stored storedBatch) (batch Batch, err error) {
	for _, layer := range s.layers[len(b.wrappers):] {
		b.wrappers = append(b.wrappers, layer.NewWrapper(ctx))
	}
	b.read.scan = s
	b.read.stored = stored
	b.read.kept = nil
	batch = &b.read
	for _, wrapper := range b.wrappers {
		if batch, err = wrapper(batch); err != nil {
			return nil, err
		}
	}
	return batch, nil
}
