package plain

import "encoding/binary"

// bitReader takes bits from a run of 32-bit words, the highest first.
type bitReader struct {
	data         []byte
	littleEndian bool
	held         uint64
	heldBits     uint
}

// next returns the next n bits, for n up to 32.
func (r *bitReader) next(n uint) uint64 {
	if r.heldBits < n {
		r.holdWord()
	}
	r.heldBits -= n
	mask := uint64(1)<<n - 1
	return (r.held >> r.heldBits) & mask
}

func (r *bitReader) holdWord() {
	word := binary.BigEndian.Uint32(r.data)
	if r.littleEndian {
		word = binary.LittleEndian.Uint32(r.data)
	}
	r.data = r.data[4:]
	r.held = r.held<<32 | uint64(word)
	r.heldBits += 32
}

// tallyGroups reads n numbers of the given width, and counts each in the table with its place.
// It is next in a loop, with the reader's state in registers.
func (r *bitReader) tallyGroups(table []cell, n int, width uint, place, step uint64) {
	held, heldBits := r.held, r.heldBits
	mask := uint64(1)<<width - 1
	for range n {
		if heldBits < width {
			r.held, r.heldBits = held, heldBits
			r.holdWord()
			held, heldBits = r.held, r.heldBits
		}
		heldBits -= width
		group := (held >> (heldBits % 64)) & mask // the remainder spares a check of the shift's size
		c := &table[group]
		c.rows++
		c.places += place
		place += step
	}
	r.held, r.heldBits = held, heldBits
}
