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
	v.setShape(Plain, &v.private)
	return v.Values
}

// SetSmall makes the vector Small, over at most 256 entries, and returns the indexes to fill.
func (v *Vector) SetSmall(entries *Values, rows int) []uint8 {
	v.setShape(Small, entries)
	v.Small = Resize(v.Small, rows)
	return v.Small
}

// SetIndexed makes the vector Indexed and returns the indexes to fill.
func (v *Vector) SetIndexed(entries *Values, rows int) []uint32 {
	v.setShape(Indexed, entries)
	v.Index = Resize(v.Index, rows)
	return v.Index
}

func (v *Vector) setShape(shape Shape, entries *Values) {
	v.Shape = shape
	v.Values = entries
	v.Runs = v.Runs[:0]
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

// Clone returns a vector of the same rows that shares no memory with v.
func (v *Vector) Clone() *Vector {
	clone := &Vector{}
	clone.CopyFrom(v)
	return clone
}

// CopyFrom fills v with the rows of from, and with its own copy of their entries.
func (v *Vector) CopyFrom(from *Vector) {
	entries := v.SetPlain(from.Values.Type)
	entries.Ints = append(entries.Ints, from.Values.Ints...)
	entries.Reals = append(entries.Reals, from.Values.Reals...)
	entries.Ends = append(entries.Ends, from.Values.Ends...)
	entries.Bytes = append(entries.Bytes, from.Values.Bytes...)
	entries.States = append(entries.States, from.Values.States...)
	switch from.Shape {
	case Small:
		copy(v.SetSmall(entries, len(from.Small)), from.Small)
	case Indexed:
		copy(v.SetIndexed(entries, len(from.Index)), from.Index)
	}
	v.Runs = append(v.Runs, from.Runs...)
}

// Translate fills v with the rows of from, where entry i of from becomes entry numbers[i] of entries.
// It takes a byte for each row if that will do.
func (v *Vector) Translate(from *Vector, numbers []uint32, entries *Values) {
	rows := from.Len()
	if entries.Len() > 256 {
		Lookup(from, numbers, v.SetIndexed(entries, rows))
		return
	}
	bytes := make([]uint8, len(numbers))
	for i, number := range numbers {
		bytes[i] = uint8(number)
	}
	Lookup(from, bytes, v.SetSmall(entries, rows))
}

// Narrow makes an Indexed vector Small, if its entries allow.
func (v *Vector) Narrow() {
	if v.Shape == Indexed && v.Values.Len() <= 256 {
		v.Shape = Small
		v.Small = Resize(v.Small, len(v.Index))
		Convert(v.Small, v.Index)
	}
}

// Enumerate makes a Plain vector Small, if it has only integers that fit a byte. Each is then its own entry.
func (v *Vector) Enumerate() {
	values := v.Values
	if v.Shape != Plain || len(values.Ints) == 0 || len(values.States) > 0 || uint64(values.Ints[0]) > 255 {
		return
	}
	small := Resize(v.Small, len(values.Ints))
	var allBits int64
	for row, number := range values.Ints {
		small[row] = uint8(number)
		allBits |= number
	}
	v.Small = small
	if uint64(allBits) > 255 {
		return
	}
	entries := v.SetPlain(values.Type)
	for number := range allBits + 1 {
		entries.Ints = append(entries.Ints, number)
	}
	v.Shape = Small
}

// Concat fills v with the rows of several vectors of type t.
func (v *Vector) Concat(t Type, pieces []*Vector) {
	entries := v.SetPlain(t)
	index := v.Index[:0]
	for _, piece := range pieces {
		base := entries.Len()
		entries.AppendAll(piece.Values)
		for row := range piece.Len() {
			index = append(index, uint32(base+piece.Entry(row)))
		}
	}
	v.Shape = Indexed
	v.Index = index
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
		if bytes, areBytes := any(table).([]uint8); areBytes {
			swar.Translate(any(out).([]uint8), v.Small, bytes)
			return
		}
		var padded [256]T // spares a bounds check
		copy(padded[:], table)
		words := swar.Words(v.Small)
		for i, x := range words {
			eight := (*[8]T)(out[8*i:])
			upper := x >> 32
			eight[0] = padded[uint8(x)]
			eight[1] = padded[uint8(x>>8)]
			eight[2] = padded[uint8(x>>16)]
			eight[3] = padded[uint32(x)>>24]
			eight[4] = padded[uint8(upper)]
			eight[5] = padded[uint8(upper>>8)]
			eight[6] = padded[uint8(upper>>16)]
			eight[7] = padded[upper>>24]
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

// InLongRuns reports whether the runs are known, and so long that it pays to go by them and not by rows.
func (v *Vector) InLongRuns() bool { return len(v.Runs) > 0 && v.Len() > 32*len(v.Runs) }

// RunEnd returns the end of the run of equal values that starts at row.
func (v *Vector) RunEnd(row int) int {
	first := v.Entry(row)
	rows := v.Len()
	for row < rows {
		switch entry := v.Entry(row); {
		case entry != first && v.Values.Compare(entry, v.Values, first) != 0:
			return row
		case v.InLongRuns():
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
