package classic

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// rowError is a value that its declaration cannot explain. row counts within one read.
type rowError struct {
	row    int
	reason string
}

// trimPadding drops trailing spaces and NULs, eight bytes at a time.
func trimPadding(field []byte) []byte {
	for len(field) >= 8 {
		last := len(field) - 8
		if word := zeroPadding(swar.Load(field, last)); word != 0 {
			return field[:last+usedBytes(word)]
		}
		field = field[:last]
	}
	return field[:usedBytes(zeroPadding(swar.Load(field, 0)))]
}

// zeroPadding clears the one bit that a space has, in each byte. Only spaces and NULs are then zero.
func zeroPadding(word uint64) uint64 { return word &^ (' ' * swar.Ones) }

// usedBytes is the length of a little-endian word without the zero bytes at its end.
func usedBytes(word uint64) int { return 8 - bits.LeadingZeros64(word)/8 }

// readText decodes each distinct field once, where fields repeat.
func readText(into *column.Vector, raw []byte, width int, text encoding.Encoding) *rowError {
	stored := storedFields.Get().(*fieldList)
	defer storedFields.Put(stored)
	ends := column.Resize(stored.all.Ends, len(raw)/width)
	stored.all = column.Values{Type: column.Text, Bytes: raw, Ends: ends}
	for row := range stored.all.Ends {
		stored.all.Ends[row] = uint32((row + 1) * width)
	}
	decoded := into.SetPlain(column.Text)
	into.Values = &stored.all
	stored.distinct.Intern(into, into.Len()/4)
	bad := decodeText(decoded, into.Values.Bytes, width, text, false)
	into.Values = decoded
	if bad != nil && into.Shape == column.Indexed {
		bad.row = slices.Index(into.Index, uint32(bad.row))
	}
	return bad
}

type fieldList struct {
	all      column.Values
	distinct column.Dictionary
}

var storedFields = sync.Pool{New: func() any { return new(fieldList) }}

// decodeText appends fixed-width fields as UTF-8. Area codes keep their padding.
// A NUL within the text becomes a space, as most formats would cut the text short at it.
func decodeText(into *column.Values, raw []byte, width int, text encoding.Encoding, keepPadding bool) *rowError {
	decoder := text.NewDecoder()
	converted := make([]byte, utf8.UTFMax*width)
	if bytes.IndexByte(raw, 0) >= 0 {
		raw = bytes.ReplaceAll(raw, []byte{0}, []byte{' '})
	}
	into.Ends = slices.Grow(into.Ends, len(raw)/width)
	if keepPadding {
		into.Bytes = slices.Grow(into.Bytes, len(raw))
	}
	for row := range len(raw) / width {
		field := trimPadding(raw[row*width:][:width])
		padding := width - len(field)
		if swar.AnyAtLeast(field, utf8.RuneSelf) {
			n, _, err := decoder.Transform(converted, field, true)
			if err != nil || lostACharacter(field, converted[:n]) {
				const reason = "is not valid %s text; name the right code page, as in `encoding=\"cp850\"`"
				return &rowError{row: row, reason: fmt.Sprintf(reason, encodingName(text))}
			}
			field = converted[:n]
		}
		into.Bytes = append(into.Bytes, field...)
		for ; keepPadding && padding > 0; padding-- {
			into.Bytes = append(into.Bytes, ' ')
		}
		into.EndText()
	}
	return nil
}

// lostACharacter reports whether a decoder put the replacement character for bytes that it did not know.
func lostACharacter(stored, decoded []byte) bool {
	replacement := []byte("\uFFFD")
	return bytes.Contains(decoded, replacement) && !bytes.Contains(stored, replacement)
}

// decodeDigits appends numbers that are stored as text. A blank field is missing.
func decodeDigits(into *column.Values, raw []byte, width int, v *schema.Variable) *rowError {
	scale := math.Pow10(v.Decimals)
	unit := codeUnit(v)
	for row := range len(raw) / width {
		field := raw[row*width:][:width]
		whole, plain := plainDigits(field)
		var err error
		if !plain {
			field = bytes.TrimLeft(trimPadding(field), " ")
			if len(field) == 0 {
				into.AppendNull(column.Missing)
				continue
			}
			whole, err = strconv.ParseInt(string(field), 10, 64)
		}
		code := float64(whole) / unit
		switch {
		case v.Type != column.Float64 && err == nil:
			into.Ints = append(into.Ints, whole)
		case err == nil:
			into.Reals = append(into.Reals, float64(whole)/scale)
		default: // a written decimal point outranks implied decimals
			written := parseNumber(string(field))
			if v.Type != column.Float64 || written == nil {
				reason := fmt.Sprintf("holds %q, which is not a number of type %s", field, v.Kind)
				return &rowError{row: row, reason: reason}
			}
			code = *written
			into.Reals = append(into.Reals, *written)
		}
		if state := v.StateOf(code); state != column.Valid {
			into.SetState(into.Len()-1, state)
		}
	}
	return nil
}

// plainDigits reads a field that is all digits, and too short to overflow.
func plainDigits(field []byte) (number int64, ok bool) {
	for _, b := range field {
		digit := b - '0' // what lies below '0' wraps round
		if digit > 9 {
			return 0, false
		}
		number = 10*number + int64(digit)
	}
	return number, len(field) <= 18
}
