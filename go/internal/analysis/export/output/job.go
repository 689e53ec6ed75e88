// Package output is what the writers of every format share: the destination, progress, notes and parallel formatting.
package output

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/base/words"
)

// Job is one table on its way into a file.
type Job struct {
	Table *result.Table
	// File is new and empty or, for text, may be standard output.
	File     *os.File
	Language words.Language
	// MemoryLimit is the bytes of a query's result to hold, where it must be read twice. 0 is a default.
	MemoryLimit int64
	Progress    func(stage string, done, total int64)

	Outcome
}

// Outcome is what a writer has to say.
type Outcome struct {
	Rows int64 `json:"rows"`
	// Renamed has each column whose name the format forbids, and its name in the file.
	Renamed [][2]string `json:"renamed"`
	// Notes say what the format could not hold.
	Notes []string `json:"notes"`
	// ReaderLeft says that standard output was a pipe, and was closed before the last row.
	ReaderLeft bool `json:"reader_left"`
	// Warnings are the same, but name only the first few columns.
	Warnings []string `json:"warnings"`

	losses []loss
}

type loss struct {
	what    string
	columns []string
}

// Note reports something that the format cannot hold of a column. Columns that lose the same share one note.
func (o *Outcome) Note(column, what string) {
	i := slices.IndexFunc(o.losses, func(l loss) bool { return l.what == what })
	if i < 0 {
		i = len(o.losses)
		o.losses = append(o.losses, loss{what: what})
		o.Notes = append(o.Notes, "")
		o.Warnings = append(o.Warnings, "")
	}
	if !slices.Contains(o.losses[i].columns, column) {
		o.losses[i].columns = append(o.losses[i].columns, column)
	}
	o.Notes[i] = what + ": " + strings.Join(o.losses[i].columns, ", ")
	o.Warnings[i] = what + ": " + notice.Some(o.losses[i].columns)
}

// Write appends to the file.
func (j *Job) Write(data []byte) (int, error) {
	n, err := j.File.Write(data)
	return n, CannotWrite(err)
}

// CannotWrite gives an error of the file its kind.
func CannotWrite(err error) error { return fault.Wrap(fault.Output, err, "cannot write the export") }

// Batches reads a table, reporting progress under the name of a stage. It stops once ctx ends.
func (j *Job) Batches(ctx context.Context, table *result.Table, stage string) result.Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		var done int64
		for batch, err := range table.Batches(ctx) {
			err = cmp.Or(err, ctx.Err())
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(batch, nil) {
				return
			}
			done += batch.NumRows()
			j.Progress(stage, done, table.Rows)
		}
	}
}
