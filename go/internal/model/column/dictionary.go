package column

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// Hash is the 64-bit hash of entry i that the dataset fingerprint is defined on.
func (v *Values) Hash(i int) uint64 {
	switch state := v.State(i); {
	case state != Valid:
		return nullHashes[state]
	case v.Type == Text:
		return xxh3.Hash(v.Text(i))
	case v.Type == Float64:
		return Mix(realBits(v.Reals[i]))
	}
	return Mix(uint64(v.Ints[i]))
}

// Hashes returns the Hash of every entry, in buffer's memory if it fits.
func (v *Values) Hashes(buffer []uint64) []uint64 {
	hashes := Resize(buffer, v.Len())
	for i, number := range v.Ints {
		hashes[i] = Mix(uint64(number))
	}
	for i, number := range v.Reals {
		hashes[i] = Mix(realBits(number))
	}
	text, start := v.Bytes, uint32(0)
	for i, end := range v.Ends {
		hashes[i], start = xxh3.Hash(text[start:end]), end
	}
	for i, state := range v.States {
		if state != Valid {
			hashes[i] = nullHashes[state]
		}
	}
	return hashes
}

var nullHashes = [3]uint64{Missing: xxh3.HashStringSeed(StateNames[Missing], 1), NotApplicable: xxh3.HashStringSeed(StateNames[NotApplicable], 1)}

// Mix is SplitMix64's step. It is one-to-one.
func Mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// realBits gives one form to the two zeros, and one to all NaNs.
func realBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return 0x7FF8000000000000
	}
	return math.Float64bits(x)
}

// Compare orders entry i against entry j of a list of the same type: values, then missing, then not applicable.
func (v *Values) Compare(i int, other *Values, j int) int {
	switch a, b := v.State(i), other.State(j); {
	case a != Valid || b != Valid:
		return cmp.Compare(a, b)
	case v.Type == Text:
		return bytes.Compare(v.Text(i), other.Text(j))
	case v.Type == Float64:
		return cmp.Compare(v.Reals[i], other.Reals[j])
	}
	return cmp.Compare(v.Ints[i], other.Ints[j])
}

// Dictionary numbers distinct entries in order of first appearance.
type Dictionary struct {
	Values
	hashes []uint64
	slots  []uint32 // open addressing: an entry's number plus one
}

// Reset empties the dictionary and keeps its memory.
func (d *Dictionary) Reset(t Type) {
	d.Values.Reset(t)
	d.hashes, d.slots = d.hashes[:0], d.slots[:0]
}

// Add returns the number of entry i of from, adding it if it is new.
func (d *Dictionary) Add(from *Values, i int) int { return d.AddHashed(from, i, from.Hash(i)) }

// AddAll adds every entry of from that is new.
func (d *Dictionary) AddAll(from *Values) {
	for i := range from.Len() {
		d.Add(from, i)
	}
}

// AddHashed is Add for a caller that has the entry's Hash.
func (d *Dictionary) AddHashed(from *Values, i int, hash uint64) int {
	if 4*len(d.hashes) >= len(d.slots) {
		d.grow()
	}
	mask := uint64(len(d.slots) - 1)
	at := hash & mask
	for ; d.slots[at] != 0; at = (at + 1) & mask {
		if entry := int(d.slots[at] - 1); d.hashes[entry] == hash && d.same(entry, from, i) {
			return entry
		}
	}
	d.Type = from.Type
	d.AppendFrom(from, i)
	d.hashes = append(d.hashes, hash)
	d.slots[at] = uint32(len(d.hashes))
	return len(d.hashes) - 1
}

// same compares entries of equal hash. The hash of a number is one-to-one.
func (d *Dictionary) same(entry int, from *Values, i int) bool {
	state := from.State(i)
	return d.State(entry) == state && (state != Valid || d.Type != Text || bytes.Equal(d.Text(entry), from.Text(i)))
}

func (d *Dictionary) grow() {
	d.slots = Resize(d.slots, max(256, 4*len(d.slots)))
	clear(d.slots)
	mask := uint64(len(d.slots) - 1)
	for entry, hash := range d.hashes {
		at := hash & mask
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = uint32(entry + 1)
	}
}

// Intern makes a Plain vector Indexed over the dictionary, if its values repeat
// enough to pay and at most limit are distinct.
func (d *Dictionary) Intern(v *Vector, limit int) {
	if v.Shape != Plain {
		return
	}
	plain := v.Values
	d.Reset(plain.Type)
	index := v.SetIndexed(&d.Values, plain.Len())
	if !d.internNarrow(plain, index) && !d.internHashed(plain, index, limit) || d.Len() > limit {
		v.Shape, v.Values = Plain, plain
	}
}

// internNarrow needs no hashing for integers that lie close together.
func (d *Dictionary) internNarrow(plain *Values, index []uint32) bool {
	if len(plain.Ints) == 0 {
		return false
	}
	lo, spread := slices.Min(plain.Ints), uint64(slices.Max(plain.Ints)-slices.Min(plain.Ints))
	if spread >= uint64(len(index)) {
		return false
	}
	known := make([]uint32, spread+3) // an entry's number plus one: of the two nulls, then by value
	for row, value := range plain.Ints {
		slot := value - lo + 2
		if state := plain.State(row); state != Valid {
			slot = int64(state) - 1
		}
		if known[slot] == 0 {
			known[slot] = uint32(d.Add(plain, row)) + 1
		}
		index[row] = known[slot] - 1
	}
	return true
}

func (d *Dictionary) internHashed(plain *Values, index []uint32, limit int) bool {
	const sample = 4096
	for row := range index {
		entry := d.Add(plain, row)
		if entry >= limit || row == sample && d.Len() > sample*15/16 {
			return false
		}
		index[row] = uint32(entry)
	}
	return true
}
