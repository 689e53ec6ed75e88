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

// trimPadding drops trailing spaces and NULs.
func trimPadding(field []byte) []byte {
	for n := len(field); n >= 8; n = len(field) {
		if word := swar.Load(field, n-8) &^ (' ' * swar.Ones); word != 0 {
			return field[:n-bits.LeadingZeros64(word)/8]
		}
		field = field[:n-8]
	}
	return field[:(bits.Len64(swar.Load(field, 0)&^(' '*swar.Ones))+7)/8]
}

// readText decodes each distinct field once, where fields repeat.
func readText(into *column.Vector, raw []byte, width int, text encoding.Encoding) *rowError {
	stored := storedFields.Get().(*fieldList)
	defer storedFields.Put(stored)
	stored.all = column.Values{Type: column.Text, Bytes: raw, Ends: column.Resize(stored.all.Ends, len(raw)/width)}
	for row := range stored.all.Ends {
		stored.all.Ends[row] = uint32((row + 1) * width)
	}
	decoded := into.SetPlain(column.Text)
	into.Values = &stored.all
	stored.distinct.Intern(into, into.Len()/4)
	bad := decodeText(decoded, into.Values.Bytes, width, text, false)
	if into.Values = decoded; bad != nil && into.Shape == column.Indexed {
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
	decoder, converted := text.NewDecoder(), make([]byte, utf8.UTFMax*width)
	if bytes.IndexByte(raw, 0) >= 0 {
		raw = bytes.ReplaceAll(raw, []byte{0}, []byte{' '})
	}
	for row := range len(raw) / width {
		field := trimPadding(raw[row*width:][:width])
		padding := width - len(field)
		if swar.AnyAtLeast(field, utf8.RuneSelf) {
			n, _, err := decoder.Transform(converted, field, true)
			if err != nil || bytes.Contains(converted[:n], []byte("\uFFFD")) && !bytes.Contains(field, []byte("\uFFFD")) {
				return &rowError{row, fmt.Sprintf("is not valid %s text; name the right code page, as in `encoding=\"cp850\"`", encodingName(text))}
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

// decodeDigits appends numbers that are stored as text. A blank field is missing.
func decodeDigits(into *column.Values, raw []byte, width int, v *schema.Variable) *rowError {
	scale, unit := math.Pow10(v.Decimals), codeUnit(v)
	for row := range len(raw) / width {
		field := raw[row*width:][:width]
		whole, plain := plainDigits(field)
		var err error
		if !plain {
			if field = bytes.TrimLeft(trimPadding(field), " "); len(field) == 0 {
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
				return &rowError{row, fmt.Sprintf("holds %q, which is not a number of type %s", field, v.Kind)}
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

func plainDigits(field []byte) (number int64, ok bool) {
	for _, b := range field {
		if b-'0' > 9 {
			return 0, false
		}
		number = 10*number + int64(b-'0')
	}
	return number, len(field) <= 18
}
