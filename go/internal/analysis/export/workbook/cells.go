package workbook

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/xuri/excelize/v2"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/analysis/result"
)

const (
	// mostDigits is what Excel keeps of a number, and exactBelow the first integer that has more.
	mostDigits = 15
	exactBelow = 1e15
)

// cells turns one column's values into what a sheet can hold, and notes where that differs.
type cells struct {
	job     *output.Job
	column  string
	wording func(string) string
}

func (c cells) at(values arrow.Array, row int) any {
	if values.IsNull(row) {
		return nil
	}
	switch a := values.(type) {
	case *array.Int32:
		return a.Value(row)
	case *array.Int64:
		if value := a.Value(row); -exactBelow < value && value < exactBelow {
			return value
		}
	case *array.Float64:
		return c.real(a.Value(row))
	case *array.Boolean:
		return a.Value(row)
	case *array.Decimal128:
		return c.exact(result.Decimal(a, row))
	case *array.Dictionary:
		return c.at(a.Dictionary(), a.GetValueIndex(row))
	}
	text := values.ValueStr(row)
	switch id := values.DataType().ID(); {
	case arrow.IsInteger(id):
		return c.exact(text)
	case arrow.IsFloating(id):
		number, _ := strconv.ParseFloat(text, 64)
		return c.real(number)
	}
	return c.text(c.wording(text))
}

func (c cells) real(number float64) any {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		c.job.Note(c.column, "Excel has no NaN or infinity, so they are written as text")
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return number
}

// exact takes an integer or a decimal, written in full.
func (c cells) exact(written string) any {
	whole, fraction, _ := strings.Cut(written, ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "-0")
	if len(digits) > mostDigits {
		c.job.Note(c.column, "Excel keeps 15 digits of a number, so longer ones are written as text")
		return written
	}
	number, _ := strconv.ParseFloat(written, 64)
	return number
}

func (c cells) text(text string) string {
	if strings.ContainsFunc(text, isForbidden) {
		c.job.Note(c.column, "a workbook cannot hold control characters, so they are written as U+FFFD")
		text = strings.Map(allowed, text)
	}
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	units := 0
	for at, character := range text {
		units += utf16.RuneLen(character)
		if units > excelize.TotalCellChars {
			c.job.Note(c.column, "text is cut to the 32,767 characters that an Excel cell holds")
			return text[:at]
		}
	}
	return text
}

// isForbidden reports whether XML has no way to write a character.
func isForbidden(character rune) bool {
	if character < ' ' {
		return character != '\t' && character != '\n' && character != '\r'
	}
	return character == 0xFFFE || character == 0xFFFF
}

func allowed(character rune) rune {
	if isForbidden(character) {
		return utf8.RuneError
	}
	return character
}
