package recordkey

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/model/column"
)

// Hashed yields each stretch with the hashes that the keys of its Tails have as texts.
// So a key that several rows share is hashed once.
func (c *Column) Hashed(yield func(*Stretch, []uint64) bool) {
	for i := range c.Stretches {
		s := &c.Stretches[i]
		c.hashes = column.Resize(c.hashes, len(s.Tails))
		if len(s.Head) >= 8 && s.KeySize() <= 16 {
			hashShortKeys(c.hashes, s)
		} else {
			c.text = s.appendKeys(c.text[:0])
			hashEach(c.hashes, c.text, s.KeySize())
		}
		if !yield(s, c.hashes) {
			return
		}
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
