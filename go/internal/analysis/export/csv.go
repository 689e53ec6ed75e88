// Package export writes tables as CSV, and plans their layout for SPSS, Stata and SAS.
package export

import (
	"context"
	"errors"
	"iter"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

// ByteOrderMark starts every CSV file, because without it Excel misreads accents.
const ByteOrderMark = "\ufeff"

// rowsPerPiece is the unit of parallel formatting.
const rowsPerPiece = 4096

// CSVOptions say where and how to write.
type CSVOptions struct {
	Destination
	Delimiter string `json:"delimiter"`
}

// CSV writes UTF-8 and returns the number of rows.
// Text is always quoted and null is an empty field.
func CSV(ctx context.Context, table *result.Table, options CSVOptions, progress func(rows int64)) (int64, error) {
	w := &csvWriter{table: table, delimiter: options.Delimiter, progress: progress}
	err := options.Write(ctx, func(temporary string) error { return w.writeFile(ctx, temporary) })
	return w.rows, err
}

// csvWriter formats pieces of a table in the background, and writes them in order.
type csvWriter struct {
	table     *result.Table
	delimiter string
	progress  func(rows int64)
	rows      int64
	spare     []byte // the last piece that was written, whose memory the next one takes
}

func (w *csvWriter) writeFile(ctx context.Context, path string) (err error) {
	if !canDelimit(w.delimiter) {
		return fault.New(fault.Usage,
			"%q cannot be the delimiter; use one character such as a comma, semicolon or tab", w.delimiter)
	}
	file, err := os.Create(path)
	if err != nil {
		return cannotWrite(err)
	}
	defer func() { err = errors.Join(err, cannotWrite(file.Close())) }()
	write := func(piece []byte) error {
		w.spare = piece
		_, err := file.Write(piece)
		return cannotWrite(err)
	}
	if err := write(w.header()); err != nil {
		return err
	}
	inFlight := 2*parallel.Cores() + 1 // so that no core waits while a piece is written
	return parallel.Stream(ctx, inFlight, w.pieces(ctx), write, nil)
}

func cannotWrite(err error) error { return fault.Wrap(fault.Output, err, "cannot write the export") }

// canDelimit accepts one character that cannot be part of an unquoted field.
func canDelimit(delimiter string) bool {
	character, size := utf8.DecodeRuneInString(delimiter)
	if size == 0 || size != len(delimiter) {
		return false
	}
	alphanumeric := unicode.IsLetter(character) || unicode.IsDigit(character)
	return !alphanumeric && !strings.ContainsRune("\"\r\n.-+", character)
}

func (w *csvWriter) header() []byte {
	header := []byte(ByteOrderMark)
	for i, field := range w.table.Schema.Fields() {
		if i > 0 {
			header = append(header, w.delimiter...)
		}
		header = AppendText(header, field.Name)
	}
	return append(header, '\n')
}

// pieces reads the table, and gives a task to format each stretch of its rows.
func (w *csvWriter) pieces(ctx context.Context) iter.Seq2[parallel.Task[[]byte], error] {
	return func(yield func(parallel.Task[[]byte], error) bool) {
		for batch, err := range w.table.Batches(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := int(batch.NumRows())
			cells := cellWriters(batch)
			for from := 0; from < rows; from += rowsPerPiece {
				to := min(rows, from+rowsPerPiece)
				if !yield(w.piece(batch, cells, from, to), nil) {
					return
				}
			}
			w.rows += batch.NumRows()
			w.progress(w.rows)
		}
	}
}

// piece holds the batch until its task has run.
func (w *csvWriter) piece(batch arrow.RecordBatch, cells []cellWriter, from, to int) parallel.Task[[]byte] {
	buffer := w.spare[:0]
	w.spare = nil
	batch.Retain()
	return func(context.Context) ([]byte, error) {
		defer batch.Release()
		return appendRows(buffer, cells, w.delimiter, from, to), nil
	}
}

func cellWriters(batch arrow.RecordBatch) []cellWriter {
	cells := make([]cellWriter, batch.NumCols())
	for i, column := range batch.Columns() {
		cells[i] = newCellWriter(column)
	}
	return cells
}

func appendRows(out []byte, cells []cellWriter, delimiter string, from, to int) []byte {
	for row := from; row < to; row++ {
		start := len(out)
		for i, cell := range cells {
			switch {
			case i == 0:
			case len(delimiter) == 1:
				out = append(out, delimiter[0])
			default:
				out = append(out, delimiter...)
			}
			out = cell(out, row)
		}
		if len(out) == start {
			out = append(out, `""`...) // readers skip a blank line, which would lose a row whose only value is null
		}
		out = append(out, '\n')
	}
	return out
}
