package column

import (
	"bytes"
	"slices"
)

// Dictionary numbers distinct entries in order of first appearance.
type Dictionary struct {
	Values
	hashes []uint64
	slots  []uint32 // open addressing: an entry's number plus one
}

// Reset empties the dictionary and keeps its memory.
func (d *Dictionary) Reset(t Type) {
	d.Values.Reset(t)
	d.hashes = d.hashes[:0]
	d.slots = d.slots[:0]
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
		entry := int(d.slots[at] - 1)
		if d.hashes[entry] == hash && d.same(entry, from, i) {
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
	if d.State(entry) != state {
		return false
	}
	hashDecides := state != Valid || d.Type != Text
	return hashDecides || bytes.Equal(d.Text(entry), from.Text(i))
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
	interned := d.internNarrow(plain, index) || d.internHashed(plain, index, limit)
	if !interned || d.Len() > limit {
		v.Shape = Plain
		v.Values = plain
	}
}

// internNarrow needs no hashing for integers that lie close together.
func (d *Dictionary) internNarrow(plain *Values, index []uint32) bool {
	if len(plain.Ints) == 0 {
		return false
	}
	lo, hi := slices.Min(plain.Ints), slices.Max(plain.Ints)
	spread := uint64(hi - lo)
	if spread >= uint64(len(index)) {
		return false
	}
	const nullSlots = 2
	known := make([]uint32, nullSlots+spread+1) // an entry's number plus one: of the two nulls, then by value
	for row, value := range plain.Ints {
		slot := nullSlots + value - lo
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
		hardlyRepeats := row == sample && d.Len() > sample*15/16
		if entry >= limit || hardlyRepeats {
			return false
		}
		index[row] = uint32(entry)
	}
	return true
}
