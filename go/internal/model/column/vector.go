package column

import (
	"slices"

	"rxdb/go/internal/base/swar"
)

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
	// Runs, if not empty, cuts the rows into stretches that have one entry each, by where they end.
	// It is a shortcut: the indexes say the same.
	Runs    []uint32
	private Values
}

// SetPlain empties the vector's private list, makes it the entries of a Plain vector and returns it.
// The list may afterwards be passed to SetSmall or SetIndexed.
func (v *Vector) SetPlain(t Type) *Values {
	v.private.Reset(t)
	v.Shape, v.Values, v.Runs = Plain, &v.private, v.Runs[:0]
	return v.Values
}

// SetSmall makes the vector Small, over at most 256 entries, and returns the indexes to fill.
func (v *Vector) SetSmall(entries *Values, rows int) []uint8 {
	v.Shape, v.Values, v.Small, v.Runs = Small, entries, Resize(v.Small, rows), v.Runs[:0]
	return v.Small
}

// SetIndexed makes the vector Indexed and returns the indexes to fill.
func (v *Vector) SetIndexed(entries *Values, rows int) []uint32 {
	v.Shape, v.Values, v.Index, v.Runs = Indexed, entries, Resize(v.Index, rows), v.Runs[:0]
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

// Repeat fills v with each row of from, as often as the differences of ends say, and shares from's entries.
// link must give the same: the row of from for each row of v.
func (v *Vector) Repeat(from *Vector, ends, link []uint32) {
	v.Gather(from, link)
	runs, n, last := Resize(v.Runs, len(ends)), 0, uint32(0)
	for _, end := range ends {
		runs[n] = end
		n, last = n+int((last-end)>>31), end // an empty run is overwritten
	}
	v.Runs = runs[:n]
}

// Resize returns a slice of length n with undefined content, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

// Slice fills v with rows lo to hi of from, and shares from's entries.
func (v *Vector) Slice(from *Vector, lo, hi int) {
	switch from.Shape {
	case Small:
		copy(v.SetSmall(from.Values, hi-lo), from.Small[lo:hi])
	case Indexed:
		copy(v.SetIndexed(from.Values, hi-lo), from.Index[lo:hi])
	default:
		index := v.SetIndexed(from.Values, hi-lo)
		for i := range index {
			index[i] = uint32(lo + i)
		}
	}
}

// Concat fills v with the rows of several vectors of type t.
func (v *Vector) Concat(t Type, pieces []*Vector) {
	entries := v.SetPlain(t)
	index := v.Index[:0]
	for _, piece := range pieces {
		base := entries.Len()
		for i := range piece.Values.Len() {
			entries.AppendFrom(piece.Values, i)
		}
		for row := range piece.Len() {
			index = append(index, uint32(base+piece.Entry(row)))
		}
	}
	v.Shape, v.Index = Indexed, index
}

// Ints returns each row's value, for an integer vector. It may use buffer's memory.
func (v *Vector) Ints(buffer []int64) []int64 {
	buffer = Resize(buffer, v.Len())
	Lookup(v, v.Values.Ints, buffer)
	return buffer
}

// Lookup sets out[row] to the element of table that belongs to the row's entry.
func Lookup[T any](v *Vector, table, out []T) {
	switch v.Shape {
	case Small:
		var padded [256]T // spares a bounds check
		copy(padded[:], table)
		words := swar.Words(v.Small)
		for i, x := range words {
			o, y := (*[8]T)(out[8*i:]), x>>32
			o[0], o[1], o[2], o[3] = padded[uint8(x)], padded[uint8(x>>8)], padded[uint8(x>>16)], padded[uint32(x)>>24]
			o[4], o[5], o[6], o[7] = padded[uint8(y)], padded[uint8(y>>8)], padded[uint8(y>>16)], padded[y>>24]
		}
		for row := 8 * len(words); row < len(v.Small); row++ {
			out[row] = padded[v.Small[row]]
		}
	case Indexed:
		out = out[:len(v.Index)]
		for row, entry := range v.Index {
			out[row] = table[entry]
		}
	default:
		copy(out, table)
	}
}

// RunEnd returns the end of the run of equal values that starts at row.
func (v *Vector) RunEnd(row int) int {
	first, rows := v.Entry(row), v.Len()
	for row < rows {
		switch entry := v.Entry(row); {
		case entry != first && v.Values.Compare(entry, v.Values, first) != 0:
			return row
		case len(v.Runs) > 0:
			run, _ := slices.BinarySearch(v.Runs, uint32(row+1))
			row = int(v.Runs[run])
		case v.Shape == Small:
			row += leadingEqual(v.Small[row:])
		case v.Shape == Indexed:
			row += leadingEqual(v.Index[row:])
		default:
			row++
		}
	}
	return rows
}

func leadingEqual[T comparable](s []T) int {
	for i, x := range s {
		if x != s[0] {
			return i
		}
	}
	return len(s)
}

// Fill sets every element of s.
func Fill[T any](s []T, x T) {
	done := min(len(s), 16)
	for i := range s[:done] {
		s[i] = x
	}
	for done < len(s) {
		done += copy(s[done:], s[:done])
	}
}

// Used says of each entry whether a row has it.
func (v *Vector) Used() []bool {
	used := make([]bool, max(256, v.Values.Len()))
	switch v.Shape {
	case Small:
		for _, entry := range v.Small {
			used[entry] = true
		}
	case Indexed:
		for _, entry := range v.Index {
			used[entry] = true
		}
	default:
		Fill(used, true)
	}
	return used[:v.Values.Len()]
}

// UsedValues copies the entries that a row has.
func (v *Vector) UsedValues() *Values {
	values := &Values{Type: v.Values.Type}
	for entry, used := range v.Used() {
		if used {
			values.AppendFrom(v.Values, entry)
		}
	}
	return values
}
