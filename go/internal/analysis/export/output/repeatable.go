package output

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// defaultMemory is how much of a query's result is held before the rest waits on disk.
const defaultMemory = 64 << 20

// Repeatable returns a table that gives the same rows each time that it is read, for writers that read it twice.
// Records and tabulations do. A query may not, and may be slow, so its result is kept. The caller closes the table.
func (j *Job) Repeatable(ctx context.Context) (*result.Table, error) {
	if j.Table.Rows != result.UnknownRows || j.Table.Coded != nil {
		return j.Table.Borrowed(), nil
	}
	s := &spool{schema: j.Table.Schema, room: cmp.Or(j.MemoryLimit, defaultMemory)}
	kept := j.Table.Borrowed()
	kept.Rows = 0
	kept.Batches = s.batches
	kept.OnClose = s.close
	var err error
	for batch, failure := range j.Batches(ctx, j.Table, "running the query") {
		err = failure
		if err == nil {
			kept.Rows += batch.NumRows()
			err = s.add(batch)
		}
		if err != nil {
			break
		}
	}
	if err == nil && s.writer != nil {
		err = spoolFault(s.writer.Close())
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return kept, nil
}

// spool holds the first batches of a table in memory, and the rest in a file.
type spool struct {
	schema *arrow.Schema
	room   int64
	held   []arrow.RecordBatch

	folder *durable.Scratch
	file   *os.File
	writer *ipc.Writer
}

func (s *spool) add(batch arrow.RecordBatch) (err error) {
	for _, values := range batch.Columns() {
		s.room -= int64(values.Data().SizeInBytes())
	}
	if s.room >= 0 {
		batch.Retain()
		s.held = append(s.held, batch)
		return nil
	}
	if s.folder == nil {
		if s.folder, err = durable.NewScratch("export"); err != nil {
			return err
		}
		if s.file, err = os.Create(filepath.Join(s.folder.Dir, "result.arrows")); err != nil {
			return spoolFault(err)
		}
		s.writer = ipc.NewWriter(s.file, ipc.WithSchema(s.schema))
	}
	return spoolFault(s.writer.Write(batch))
}

func (s *spool) batches(ctx context.Context) result.Batches {
	reopen := func(context.Context) (array.RecordReader, error) {
		return ipc.NewReader(bufio.NewReader(io.NewSectionReader(s.file, 0, math.MaxInt64)))
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		for _, batch := range s.held {
			if !yield(batch, nil) {
				return
			}
		}
		if s.file != nil {
			result.Drain(reopen)(ctx)(yield)
		}
	}
}

func (s *spool) close() {
	for _, batch := range s.held {
		batch.Release()
	}
	if s.folder != nil {
		s.file.Close()
		s.folder.Remove()
	}
}

func spoolFault(err error) error {
	const format = "cannot keep the query's result in %s; make room there, or set TMPDIR to another folder"
	return fault.Wrap(fault.Output, err, format, os.TempDir())
}
