// Package result is the one form in which records, tabulations and query results reach users:
// a lazy table that can be read any number of times.
package result

import (
	"cmp"
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// UnknownRows is the length of a table that must be read to be counted.
const UnknownRows = -1

// Batches yields record batches in C memory. Each is valid until the next, unless retained. An error is the last item.
type Batches = iter.Seq2[arrow.RecordBatch, error]

// Table is a recipe for a stream of batches.
type Table struct {
	Schema *arrow.Schema
	Rows   int64
	// Variables, if not nil, has each column's variable, or nil for a column that is none.
	Variables []*schema.Variable
	// Origins, if not nil, has the column of the source that each one is. Its Entity is nil for one that is none.
	Origins []layout.Column
	// Weight is the name of the column that weighs the rows, or "".
	Weight string
	// HasCodes says that the user asked for the stored special codes in place of nulls.
	HasCodes bool
	// Notes are what a reader of the table must know.
	Notes []string
	// Remarks are notes on what the user asked for, which call for no warning.
	Remarks []string
	// Hidden is nil unless small cells were to be suppressed.
	Hidden  *Hidden
	Batches func(ctx context.Context) Batches
	// First, if not nil, makes a table of the first n rows with less work than Batches would do.
	First func(ctx context.Context, n int64) (*Table, error)
	// Coded, if not nil, makes a table of the same rows and column names that has codes for labels,
	// nulls for declared special codes, values for no-answer codes, and state columns.
	Coded func(ctx context.Context) (*Table, error)
	// OnClose, if not nil, frees what the table holds.
	OnClose func()
}

// Hidden counts what a tabulation does not show.
type Hidden struct {
	Cells   int64 `json:"cells"`
	Records int64 `json:"records"`
}

// Close frees what the table holds. No stream may be open.
func (t *Table) Close() {
	if t.OnClose != nil {
		t.OnClose()
	}
}

// Borrowed is the same table, but closing it frees nothing. t must stay open while it is in use.
func (t *Table) Borrowed() *Table {
	borrowed := *t
	borrowed.OnClose = nil
	return &borrowed
}

// Relabel gives the table, and each of its batches, a schema of the same types.
func (t *Table) Relabel(s *arrow.Schema) {
	batches := t.Batches
	t.Schema = s
	t.Batches = func(ctx context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			for batch, err := range batches(ctx) {
				if err != nil {
					yield(nil, err)
					return
				}
				relabelled := array.NewRecordBatch(s, batch.Columns(), batch.NumRows())
				more := yield(relabelled, nil)
				relabelled.Release()
				if !more {
					return
				}
			}
		}
	}
}

// Variable is the variable that a column holds, or nil.
func (t *Table) Variable(column int) *schema.Variable {
	if t.Variables == nil {
		return nil
	}
	return t.Variables[column]
}

// Label says what a column holds: its variable's label, or rxdb's own words for a key, code or state.
func (t *Table) Label(column int, language words.Language) string {
	if v := t.Variable(column); v != nil {
		return v.Label
	}
	if t.Origins == nil || t.Origins[column].Entity == nil {
		return ""
	}
	origin := t.Origins[column]
	if origin.Role == layout.State {
		return words.StateOf.In(language, origin.Variable.Name)
	}
	return generatedLabels[origin.Role].In(language, origin.Entity.Name)
}

var generatedLabels = map[layout.Role]words.Phrase{
	layout.Code: words.AreaCode,
	layout.Key:  words.Key,
	layout.Seq:  words.Seq,
	layout.Pos:  words.Pos,
}

// Drain turns a way of opening readers into a Table's Batches.
func Drain(open func(ctx context.Context) (array.RecordReader, error)) func(context.Context) Batches {
	return func(ctx context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			reader, err := open(ctx)
			if err != nil {
				yield(nil, err)
				return
			}
			defer reader.Release()
			for ctx.Err() == nil && reader.Next() {
				if !yield(reader.RecordBatch(), nil) {
					return
				}
			}
			if err := cmp.Or(reader.Err(), ctx.Err()); err != nil {
				yield(nil, err)
			}
		}
	}
}

// Held makes a table of batches that are already in memory, and takes them over.
func Held(s *arrow.Schema, batches ...arrow.RecordBatch) *Table {
	t := &Table{Schema: s}
	for _, batch := range batches {
		t.Rows += batch.NumRows()
	}
	t.Batches = Drain(func(context.Context) (array.RecordReader, error) { return array.NewRecordReader(s, batches) })
	t.OnClose = func() {
		for _, batch := range batches {
			batch.Release()
		}
	}
	return t
}

// Collect reads the table into memory.
func (t *Table) Collect(ctx context.Context) (*Table, error) {
	var batches []arrow.RecordBatch
	for batch, err := range t.Batches(ctx) {
		if err != nil {
			Held(t.Schema, batches...).Close()
			return nil, err
		}
		batch.Retain()
		batches = append(batches, batch)
	}
	held := Held(t.Schema, batches...)
	held.Variables = t.Variables
	held.Origins = t.Origins
	return held, nil
}

// Count returns the number of rows, reading the table if it must.
func (t *Table) Count(ctx context.Context) (rows int64, _ error) {
	if t.Rows != UnknownRows {
		return t.Rows, nil
	}
	for batch, err := range t.Batches(ctx) {
		if err != nil {
			return 0, err
		}
		rows += batch.NumRows()
	}
	return rows, nil
}

// Head is the first n rows. t must stay open while it is in use.
func (t *Table) Head(ctx context.Context, n int64) (*Table, error) {
	if n < 0 {
		return nil, fault.New(fault.Usage, "head takes a number of rows from 0 up, not %d", n)
	}
	if t.First != nil && 0 < n && n < t.Rows {
		return t.First(ctx, n)
	}
	head := &Table{Schema: t.Schema, Rows: min(t.Rows, n), Variables: t.Variables}
	head.Origins = t.Origins
	head.Weight = t.Weight
	head.HasCodes = t.HasCodes
	head.Notes = t.Notes
	head.Remarks = t.Remarks
	head.Hidden = t.Hidden
	if t.Coded != nil {
		head.Coded = func(ctx context.Context) (*Table, error) {
			coded, err := t.Coded(ctx)
			if err != nil {
				return nil, err
			}
			return coded.Head(ctx, n)
		}
	}
	head.Batches = func(ctx context.Context) Batches { return firstRows(t.Batches(ctx), n) }
	return head, nil
}

// firstRows stops a stream after n rows.
func firstRows(batches Batches, n int64) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		left := n
		for batch, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			slice := batch.NewSlice(0, min(left, batch.NumRows()))
			left -= slice.NumRows()
			more := yield(slice, nil)
			slice.Release()
			if !more || left == 0 {
				return
			}
		}
	}
}
