package column

import (
	"bytes"
	"cmp"
	"math"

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
		return mix(realBits(v.Reals[i]))
	}
	return mix(uint64(v.Ints[i]))
}

// Hashes returns the Hash of every entry, in buffer's memory if it fits.
func (v *Values) Hashes(buffer []uint64) []uint64 {
	hashes := Resize(buffer, v.Len())
	for i, number := range v.Ints {
		hashes[i] = mix(uint64(number))
	}
	for i, number := range v.Reals {
		hashes[i] = mix(realBits(number))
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

// mix is SplitMix64's step. It is one-to-one.
func mix(x uint64) uint64 {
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

// AddHashed is Add for a caller that has the entry's Hash.
func (d *Dictionary) AddHashed(from *Values, i int, hash uint64) int {
	if 4*len(d.hashes) >= len(d.slots) {
		d.grow()
	}
	mask := uint64(len(d.slots) - 1)
	at := hash & mask
	for ; d.slots[at] != 0; at = (at + 1) & mask {
		if entry := int(d.slots[at] - 1); d.hashes[entry] == hash && d.Compare(entry, from, i) == 0 {
			return entry
		}
	}
	d.Type = from.Type
	d.AppendFrom(from, i)
	d.hashes = append(d.hashes, hash)
	d.slots[at] = uint32(len(d.hashes))
	return len(d.hashes) - 1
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
	const sample = 4096
	plain := v.Values
	d.Reset(plain.Type)
	index := v.SetIndexed(&d.Values, plain.Len())
	for row := range index {
		entry := d.Add(plain, row)
		if entry >= limit || row == sample && len(d.hashes) > sample*15/16 {
			v.Shape, v.Values = Plain, plain
			return
		}
		index[row] = uint32(entry)
	}
}
