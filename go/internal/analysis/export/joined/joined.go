// Package joined writes a table as one Parquet file, in only those encodings that every reader knows.
// It drives arrow-go's column writers itself, as the package that would do so links gRPC.
package joined

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

// A row group is held in memory, encoded, until it has this many rows or comes from this many bytes.
const (
	groupRows  = 1 << 20
	groupBytes = 128 << 20
)

type writer struct {
	file   *file.Writer
	fields []*field
	// group is nil between row groups.
	group       file.BufferedRowGroupWriter
	rows, bytes int64 // in the group
}

// Write writes the table, with what pandas and Arrow need to restore its types.
func Write(ctx context.Context, job *output.Job) error {
	fields, err := newFields(job)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(job)
	w := &writer{fields: fields}
	if w.file, err = open(buffered, fields); err != nil {
		return output.CannotWrite(err)
	}
	for batch, err := range job.Batches(ctx, job.Table, output.Exporting) {
		if err != nil {
			return err
		}
		if err := w.add(ctx, batch); err != nil {
			return cmp.Or(ctx.Err(), output.CannotWrite(err))
		}
		job.Rows += batch.NumRows()
	}
	if err := w.finish(); err != nil {
		return output.CannotWrite(err)
	}
	return buffered.Flush()
}

func newFields(job *output.Job) (fields []*field, _ error) {
	for _, f := range job.Table.Schema.Fields() {
		if len(job.Table.Schema.FieldIndices(f.Name)) > 1 {
			return nil, fault.New(fault.Usage, "two columns are named %q; give one another name with AS", f.Name)
		}
		form, known := formOf(f.Type)
		if !known {
			job.Note(f.Name, "values of type "+f.Type.Name()+" are written as text")
			f.Type = arrow.BinaryTypes.String
		}
		fields = append(fields, &field{Field: f, form: form})
	}
	return fields, nil
}

func open(to io.Writer, fields []*field) (*file.Writer, error) {
	const noID = -1
	optional := parquet.Repetitions.Optional
	// Snappy, because R's arrow is often built without zstd.
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy)}
	nodes := make(schema.FieldList, len(fields))
	for i, f := range fields {
		node, err := schema.NewPrimitiveNodeLogical(f.Name, optional, f.logical, f.physical, f.size, noID)
		if err != nil {
			return nil, err
		}
		nodes[i] = node
		if f.isCategory() {
			// Categories go in as numbers, which statistics do not see, and must stay in their dictionary.
			options = append(options, parquet.WithStatsFor(f.Name, false))
			options = append(options, parquet.WithDictionaryCostFallbackFor(f.Name, false))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, noID)
	if err != nil {
		return nil, err
	}
	return file.NewParquetWriterWithError(to, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
}

func (w *writer) add(ctx context.Context, batch arrow.RecordBatch) (err error) {
	if batch.NumRows() == 0 {
		return nil
	}
	startsGroup := w.group == nil
	if startsGroup {
		if w.group, err = w.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	err = parallel.Each(ctx, parallel.Cores(), len(w.fields), func(_ context.Context, i int) error {
		chunk, err := w.group.Column(i)
		if err != nil {
			return err
		}
		return w.fields[i].add(chunk, batch.Column(i), startsGroup)
	})
	if err != nil {
		return err
	}
	w.rows += batch.NumRows()
	for _, values := range batch.Columns() {
		w.bytes += int64(values.Data().SizeInBytes())
	}
	if w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	return w.endGroup()
}

func (w *writer) endGroup() error {
	group := w.group
	if group == nil {
		return nil
	}
	*w = writer{file: w.file, fields: w.fields}
	return group.Close()
}

func (w *writer) finish() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	if err := describe(w.file, w.fields); err != nil {
		return err
	}
	return w.file.Close()
}
