// Package freq turns RedEngine's FREQ output into margin-free cells, and those into records.
package freq

import "math"

// The engine's field types, and Null for a cell that holds nothing.
const (
	Null int32 = iota
	Integer
	Real
	Text
)

// Field is one cell of a raw row. Its layout is shared with the C code that gathers rows.
type Field struct {
	Type   int32
	Length uint32 // of a text
	Bits   int64  // an integer, the bits of a real, or where a text starts
}

// Rows is a run of an output's raw rows, end to end.
type Rows struct {
	Width  int
	Fields []Field
	Text   []byte
}

func (r *Rows) text(f Field) []byte {
	if f.Type != Text {
		return nil
	}
	return r.Text[f.Bits : f.Bits+int64(f.Length)]
}

// LastTypes spells the types of the last row's fields, with a dash for one that is empty or was left out.
func (r *Rows) LastTypes() string {
	var letters []byte
	for _, field := range r.Fields[len(r.Fields)-r.Width:] {
		letters = append(letters, "-irt"[field.Type])
	}
	return string(letters)
}

// Number is the value of a numeric field.
func (f Field) Number() (float64, bool) {
	if f.Type == Real {
		return math.Float64frombits(uint64(f.Bits)), true
	}
	return float64(f.Bits), f.Type == Integer
}

// whole also accepts a real with no fraction: which type numbers and counts have is unpublished.
func (f Field) whole() (int64, bool) {
	if f.Type != Real {
		return f.Bits, f.Type == Integer
	}
	value, _ := f.Number()
	return int64(value), value == math.Trunc(value) && math.Abs(value) <= 1<<53
}
