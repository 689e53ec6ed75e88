package classic

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"

	"rxdb/go/internal/column"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/swar"
)

// TextEncoding looks up a code page by its IANA name (cp850) or its web name (cp1252).
func TextEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return charmap.Windows1252, nil
	}
	name = strings.NewReplacer("latin-1", "latin1", "_", "-").Replace(strings.ToLower(name))
	found, _ := ianaindex.IANA.Encoding(name)
	if found == nil {
		found, _ = htmlindex.Get(name)
	}
	if found == nil || strings.HasPrefix(name, "utf-16") {
		return nil, fault.New(fault.Usage, "unknown encoding %q; the usual ones are cp1252, cp850, latin1 and utf-8", name)
	}
	return found, nil
}

// encodingName is a name that TextEncoding takes back.
func encodingName(text encoding.Encoding) string {
	if name, err := ianaindex.MIME.Name(text); err == nil {
		return name
	}
	name, _ := htmlindex.Name(text)
	return name
}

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
	decoded := into.Own(column.Text)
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
func decodeText(into *column.Values, raw []byte, width int, text encoding.Encoding, keepPadding bool) *rowError {
	decoder, converted := text.NewDecoder(), make([]byte, utf8.UTFMax*width)
	for row := range len(raw) / width {
		field := trimPadding(raw[row*width:][:width])
		padding := width - len(field)
		if swar.AnyAtLeast(field, utf8.RuneSelf) {
			n, _, err := decoder.Transform(converted, field, true)
			if err != nil || bytes.Contains(converted[:n], []byte("\uFFFD")) && !bytes.Contains(field, []byte("\uFFFD")) {
				return &rowError{row, fmt.Sprintf("is not valid %s text; give the right encoding, such as cp850 or latin1", encodingName(text))}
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
	scale := math.Pow10(v.Decimals)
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
		stored := float64(whole)
		switch {
		case v.Type != column.Float64 && err == nil:
			into.Ints = append(into.Ints, whole)
		case err == nil:
			into.Reals = append(into.Reals, stored/scale)
		default: // a written decimal point outranks implied decimals
			written := parseNumber(string(field))
			if v.Type != column.Float64 || written == nil {
				return &rowError{row, fmt.Sprintf("holds %q, which is not a number of type %s", field, v.Kind)}
			}
			stored, into.Reals = *written, append(into.Reals, *written)
		}
		if state := v.StateOf(stored); state != column.Valid {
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
