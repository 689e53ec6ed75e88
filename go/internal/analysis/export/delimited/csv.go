// Package delimited writes tables as CSV and TSV.
package delimited

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
)

// ByteOrderMark starts every CSV file, because without it Excel misreads accents.
const ByteOrderMark = "\ufeff"

// rowsPerPiece is the unit of parallel formatting.
const rowsPerPiece = 4096

// Write writes UTF-8. Text is always quoted and null is an empty field.
func Write(ctx context.Context, job *output.Job, delimiter string) error {
	if !canDelimit(delimiter) {
		return fault.New(fault.Usage,
			"%q cannot be the delimiter; use one character such as a comma, semicolon or tab", delimiter)
	}
	if _, err := job.Write(header(job.Table.Schema, delimiter)); err != nil {
		return err
	}
	return job.WriteRows(ctx, job.Table, rowsPerPiece, func(batch arrow.RecordBatch, _ int64) output.Formatter {
		cells := cellWriters(batch)
		return func(out []byte, rows column.Span) ([]byte, error) {
			return appendRows(out, cells, delimiter, rows.Lo, rows.Hi), nil
		}
	})
}

// canDelimit accepts one character that cannot be part of an unquoted field.
func canDelimit(delimiter string) bool {
	character, size := utf8.DecodeRuneInString(delimiter)
	if size == 0 || size != len(delimiter) {
		return false
	}
	alphanumeric := unicode.IsLetter(character) || unicode.IsDigit(character)
	return !alphanumeric && !strings.ContainsRune("\"\r\n.-+", character)
}

func header(s *arrow.Schema, delimiter string) []byte {
	header := []byte(ByteOrderMark)
	for i, field := range s.Fields() {
		if i > 0 {
			header = append(header, delimiter...)
		}
		header = AppendText(header, field.Name)
	}
	return append(header, '\n')
}

func cellWriters(batch arrow.RecordBatch) []cellWriter {
	cells := make([]cellWriter, batch.NumCols())
	for i, values := range batch.Columns() {
		cells[i] = newCellWriter(values)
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
