package delimited

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/analysis/result"
)

// cellWriter appends one row's value as a CSV field.
type cellWriter func(out []byte, row int) []byte

// AppendText appends a quoted CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
func AppendText(out []byte, text string) []byte {
	out = append(out, '"')
	if looksLikeFormula(text) {
		out = append(out, '\'')
	}
	if strings.IndexByte(text, '"') >= 0 {
		text = strings.ReplaceAll(text, `"`, `""`)
	}
	out = append(out, text...)
	return append(out, '"')
}

func looksLikeFormula(text string) bool {
	start := strings.TrimLeft(text, " ")
	return start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0
}

func newCellWriter(column arrow.Array, decimal byte, wording func(string) string) cellWriter {
	var write cellWriter
	switch a := column.(type) {
	case *array.Int32:
		return integerWriter(column, a.Int32Values())
	case *array.Int64:
		return integerWriter(column, a.Int64Values())
	case *array.Float64:
		write = func(out []byte, row int) []byte { return strconv.AppendFloat(out, a.Value(row), 'f', -1, 64) }
	case *array.Decimal128:
		write = func(out []byte, row int) []byte { return append(out, result.Decimal(a, row)...) }
	case *array.Dictionary:
		entry := newCellWriter(a.Dictionary(), decimal, wording)
		fields := make([][]byte, a.Dictionary().Len())
		for i := range fields {
			fields[i] = entry(nil, i)
		}
		write = func(out []byte, row int) []byte { return append(out, fields[a.GetValueIndex(row)]...) }
	default:
		write = func(out []byte, row int) []byte { return AppendText(out, wording(a.ValueStr(row))) }
		if id := a.DataType().ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.BOOL {
			write = func(out []byte, row int) []byte { return append(out, a.ValueStr(row)...) }
		}
	}
	if id := column.DataType().ID(); decimal != '.' && (arrow.IsFloating(id) || id == arrow.DECIMAL128) {
		write = withDecimalMark(write, decimal)
	}
	if column.NullN() == 0 {
		return write
	}
	return func(out []byte, row int) []byte {
		if column.IsNull(row) {
			return out
		}
		return write(out, row)
	}
}

func withDecimalMark(number cellWriter, mark byte) cellWriter {
	return func(out []byte, row int) []byte {
		start := len(out)
		out = number(out, row)
		if point := bytes.IndexByte(out[start:], '.'); point >= 0 {
			out[start+point] = mark
		}
		return out
	}
}

// integerWriter writes a decimal number, or nothing for a null. It is the hot path: most cells are one digit.
func integerWriter[T int32 | int64](column arrow.Array, values []T) cellWriter {
	valid := column.NullBitmapBytes()
	offset := column.Data().Offset()
	return func(out []byte, row int) []byte {
		if len(valid) > 0 && !bitIsSet(valid, uint(row+offset)) {
			return out
		}
		value := values[row]
		if isOneDigit(int64(value)) {
			return append(out, '0'+byte(value))
		}
		return strconv.AppendInt(out, int64(value), 10)
	}
}

func bitIsSet(bitmap []byte, bit uint) bool { return bitmap[bit/8]>>(bit%8)&1 != 0 }

// isOneDigit needs one comparison, as a negative number is huge without its sign.
func isOneDigit(value int64) bool { return uint64(value) < 10 }
