package column

// Shape says how a vector's rows find their entries.
type Shape uint8

const (
	// Plain has one entry per row.
	Plain Shape = iota
	// Small gives each row a one-byte index. It is the fast form: most census variables fit it.
	Small
	// Indexed gives each row a four-byte index.
	Indexed
)

// Vector is a run of rows of one column. Entries may repeat or go unused.
// A vector is filled again and again, and keeps its buffers.
type Vector struct {
	Shape  Shape
	Values *Values // may be shared between vectors: never changed through this field
	Small  []uint8
	Index  []uint32
	own    Values
}

// Own empties the vector's private list, makes it the entries of a Plain vector and returns it.
// The list may afterwards be passed to SetSmall or SetIndexed.
func (v *Vector) Own(t Type) *Values {
	v.own.Reset(t)
	v.Shape, v.Values = Plain, &v.own
	return v.Values
}

// SetSmall makes the vector Small, over at most 256 entries, and returns the indexes to fill.
func (v *Vector) SetSmall(entries *Values, rows int) []uint8 {
	v.Shape, v.Values, v.Small = Small, entries, Resize(v.Small, rows)
	return v.Small
}

// SetIndexed makes the vector Indexed and returns the indexes to fill.
func (v *Vector) SetIndexed(entries *Values, rows int) []uint32 {
	v.Shape, v.Values, v.Index = Indexed, entries, Resize(v.Index, rows)
	return v.Index
}

// Len is the number of rows.
func (v *Vector) Len() int {
	switch v.Shape {
	case Small:
		return len(v.Small)
	case Indexed:
		return len(v.Index)
	}
	return v.Values.Len()
}

// Entry is the index in Values of a row's value.
func (v *Vector) Entry(row int) int {
	switch v.Shape {
	case Small:
		return int(v.Small[row])
	case Indexed:
		return int(v.Index[row])
	}
	return row
}

// Gather fills v with the given rows of from, and shares from's entries.
func (v *Vector) Gather(from *Vector, rows []uint32) {
	switch from.Shape {
	case Small:
		out, in := v.SetSmall(from.Values, len(rows)), from.Small
		for i, row := range rows {
			out[i] = in[row]
		}
	case Indexed:
		out, in := v.SetIndexed(from.Values, len(rows)), from.Index
		for i, row := range rows {
			out[i] = in[row]
		}
	default:
		copy(v.SetIndexed(from.Values, len(rows)), rows)
	}
}

// Resize returns a slice of length n with undefined content, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
