// Package export writes tables as CSV, and plans their layout for SPSS, Stata and SAS.
package export

import (
	"context"
	"errors"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
)

// ByteOrderMark starts every CSV file, because without it Excel misreads accents.
const ByteOrderMark = "\ufeff"

// rowsPerPiece is the unit of parallel formatting.
const rowsPerPiece = 4096

// CSVOptions say where and how to write.
type CSVOptions struct {
	Path      string `json:"path"`
	Delimiter string `json:"delimiter"`
}

// CSV writes UTF-8 and returns the number of rows.
// Text is always quoted and null is an empty field.
func CSV(ctx context.Context, table *result.Table, options CSVOptions, progress func(rows int64)) (rows int64, err error) {
	delimiter, size := utf8.DecodeRuneInString(options.Delimiter)
	if size == 0 || size != len(options.Delimiter) || unicode.IsLetter(delimiter) || unicode.IsDigit(delimiter) || strings.ContainsRune("\"\r\n.-+", delimiter) {
		return 0, fault.New(fault.Usage, "%q cannot be the delimiter; use one character such as a comma, semicolon or tab", options.Delimiter)
	}
	file, err := os.Create(options.Path)
	if err != nil {
		return 0, fault.New(fault.Output, "cannot write the export: %w", err)
	}
	defer func() { err = errors.Join(err, fault.Wrap(fault.Output, file.Close(), "cannot write the export")) }()
	out := &orderedFile{file: file}
	defer out.abandon()

	header := []byte(ByteOrderMark)
	for i, field := range table.Schema.Fields() {
		if i > 0 {
			header = append(header, options.Delimiter...)
		}
		header = AppendText(header, field.Name)
	}
	if err := out.add(func([]byte) []byte { return append(header, '\n') }); err != nil {
		return 0, err
	}
	for batch, err := range table.Batches(ctx) {
		if err != nil {
			return 0, err
		}
		n, cells := int(batch.NumRows()), cellWriters(batch)
		for from := 0; from < n; from += rowsPerPiece {
			batch.Retain()
			err := out.add(func(buffer []byte) []byte {
				defer batch.Release()
				return appendRows(buffer, cells, options.Delimiter, from, min(n, from+rowsPerPiece))
			})
			if err != nil {
				return 0, err
			}
		}
		rows += batch.NumRows()
		progress(rows)
	}
	return rows, out.writeUntil(0)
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
