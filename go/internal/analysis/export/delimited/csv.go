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

// Dialect is how a file's fields are written.
type Dialect struct {
	delimiter string
	decimal   string
	// Unmarked leaves out the byte-order mark, which the next program of a pipeline would take for text.
	Unmarked bool
}

// NewDialect checks the two marks. Without a decimal mark, a semicolon brings a comma, as spreadsheets pair them.
func NewDialect(delimiter string, decimal *string) (Dialect, error) {
	d := Dialect{delimiter: delimiter, decimal: "."}
	if decimal != nil {
		d.decimal = *decimal
	} else if delimiter == ";" {
		d.decimal = ","
	}
	switch {
	case !canDelimit(delimiter):
		return d, fault.New(fault.Usage,
			"%q cannot be the delimiter; use one character such as a comma, semicolon or tab", delimiter)
	case d.decimal != "." && d.decimal != ",":
		return d, fault.New(fault.Usage, "`decimal` is a point or a comma, and not %q", d.decimal)
	case d.decimal == delimiter:
		return d, fault.New(fault.Usage, "a comma cannot mark both decimals and fields; add `delimiter=\";\"`")
	}
	return d, nil
}

// Write writes UTF-8. Text is always quoted and null is an empty field.
func (d Dialect) Write(ctx context.Context, job *output.Job) error {
	if _, err := job.Write(d.header(job.Table.Schema)); err != nil {
		return err
	}
	return job.WriteRows(ctx, job.Table, rowsPerPiece, func(batch arrow.RecordBatch, _ int64) output.Formatter {
		cells := make([]cellWriter, batch.NumCols())
		for i, values := range batch.Columns() {
			cells[i] = newCellWriter(values, d.decimal[0], job.Wording(i))
		}
		return func(out []byte, rows column.Span) ([]byte, error) {
			return appendRows(out, cells, d.delimiter, rows.Lo, rows.Hi), nil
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

func (d Dialect) header(s *arrow.Schema) (header []byte) {
	if !d.Unmarked {
		header = []byte(ByteOrderMark)
	}
	for i, field := range s.Fields() {
		if i > 0 {
			header = append(header, d.delimiter...)
		}
		header = AppendText(header, field.Name)
	}
	return append(header, '\n')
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
