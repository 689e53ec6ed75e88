package statistical

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/model/column"
)

// kind is what these formats make of a column's type.
type kind int

const (
	integers kind = iota
	reals
	texts
)

func kindOf(t arrow.DataType) kind {
	decimal, isDecimal := t.(arrow.DecimalType)
	switch {
	case arrow.IsInteger(t.ID()), t.ID() == arrow.BOOL, isDecimal && decimal.GetScale() == 0:
		return integers
	case arrow.IsFloating(t.ID()), isDecimal:
		return reals
	}
	return texts
}

// A cell's mark says whether it has a value. From firstSpecial on, it is a place among its column's specials.
const (
	hasValue uint8 = iota
	plainNull
	firstSpecial
)

// cells is some rows of one numeric column, as every format takes them. It is filled again and again.
type cells struct {
	numbers []float64
	marks   []uint8
}

// read takes the numbers of an array, and marks its nulls.
func (c *cells) read(a arrow.Array, rows column.Span) {
	c.numbers = column.Resize(c.numbers, rows.Len())
	switch a := a.(type) {
	case *array.Int32:
		widen(c.numbers, a.Int32Values()[rows.Lo:rows.Hi])
	case *array.Int64:
		widen(c.numbers, a.Int64Values()[rows.Lo:rows.Hi])
	case *array.Float64:
		copy(c.numbers, a.Float64Values()[rows.Lo:rows.Hi])
	default:
		for i := range c.numbers {
			c.numbers[i] = otherNumber(a, rows.Lo+i)
		}
	}
	c.markNulls(a, rows)
}

func widen[T int32 | int64](out []float64, in []T) {
	for i, value := range in {
		out[i] = float64(value)
	}
}

// otherNumber reads a type that only a query gives.
func otherNumber(a arrow.Array, row int) float64 {
	if truths, ok := a.(*array.Boolean); ok && truths.Value(row) {
		return 1
	}
	number, _ := strconv.ParseFloat(textsOf(a)(row), 64)
	return number
}

func (c *cells) markNulls(a arrow.Array, rows column.Span) {
	c.marks = column.Resize(c.marks, rows.Len())
	valid := a.NullBitmapBytes()
	if a.NullN() == 0 || len(valid) == 0 {
		clear(c.marks)
		return
	}
	first := uint(a.Data().Offset() + rows.Lo)
	for i := range c.marks {
		bit := first + uint(i)
		c.marks[i] = ^valid[bit/8] >> (bit % 8) & plainNull
	}
}

// textsOf gives any array's values as text, and a null as none. The text may point into the array.
func textsOf(a arrow.Array) func(row int) string {
	text := a.ValueStr
	switch a := a.(type) {
	case *array.String:
		text = a.Value
	case *array.Decimal128:
		text = func(row int) string { return result.Decimal(a, row) }
	case *array.Dictionary:
		entries := textsOf(a.Dictionary())
		text = func(row int) string { return entries(a.GetValueIndex(row)) }
	}
	if a.NullN() == 0 {
		return text
	}
	return func(row int) string {
		if a.IsNull(row) {
			return ""
		}
		return text(row)
	}
}

// statesOf is the column.State of each row, from a state column.
func statesOf(a arrow.Array, rows column.Span) []int8 {
	return a.(*array.Dictionary).Indices().(*array.Int8).Int8Values()[rows.Lo:rows.Hi]
}
