package recordkey

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/model/column"
)

// Hashes returns the hash that each row's key has as a text, in buffer's memory if it fits.
// A key that several rows share is hashed once.
func (c *Column) Hashes(buffer []uint64) []uint64 {
	hashes := column.Resize(buffer, c.Len())
	for i := range c.Stretches {
		s := &c.Stretches[i]
		c.hashes = column.Resize(c.hashes, len(s.Tails))
		if len(s.Head) >= 8 && s.KeySize() <= 16 {
			hashShortKeys(c.hashes, s)
		} else {
			c.text = s.appendKeys(c.text[:0])
			hashEach(c.hashes, c.text, s.KeySize())
		}
		spread(hashes[s.Rows.Lo:], c.hashes, s.Numbers)
	}
	return hashes
}

// spread gives each row the hash of its number, where ofNumbers starts with that of the first.
func spread(ofRows, ofNumbers []uint64, numbers []int64) {
	ofRows = ofRows[:len(numbers)]
	first := numbers[0]
	for row, number := range numbers {
		ofRows[row] = ofNumbers[number-first]
	}
}

func hashEach(hashes []uint64, text []byte, size int) {
	for i := range hashes {
		hashes[i] = xxh3.Hash(text[i*size : (i+1)*size])
	}
}

// hashShortKeys is hashEach without the spelling. XXH3 makes the hash of 9 to 16 bytes from their
// first eight and their last eight, and of those only the tail changes from key to key.
func hashShortKeys(hashes []uint64, s *Stretch) {
	const firstSecret, lastSecret, prime = 0x6782737BEA4239B9, 0xAF56BC3B0996523A, 0x165667919E3779F9
	first := binary.LittleEndian.Uint64(s.Head) ^ firstSecret
	fixed := uint64(s.KeySize()) + bits.ReverseBytes64(first)
	tailBits := 8 * s.TailSize
	lastOfHead := binary.LittleEndian.Uint64(s.Head[len(s.Head)-8:])>>tailBits ^ lastSecret
	tailShift := (64 - tailBits) & 63 // the mask spares a check of the shift's size
	hashes = hashes[:len(s.Tails)]
	for i, tail := range s.Tails {
		last := lastOfHead ^ uint64(tail)<<tailShift
		high, low := bits.Mul64(first, last)
		x := fixed + last + (high ^ low)
		x = (x ^ x>>37) * prime
		hashes[i] = x ^ x>>32
	}
}
