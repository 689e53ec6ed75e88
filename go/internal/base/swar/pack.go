package swar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Fields move by multiplication, because a shift by a variable is slow on older x86 machines:
// x + (x&mask)*(2^n - 1) moves the masked bits up by n.

// Pack appends values of up to 8 bits, lowest bit first, padded with zeros to a multiple of eight.
func Pack(dst, values []uint8, width int) []byte {
	size := (len(values) + 7) / 8 * width
	dst = slices.Grow(dst, size+8)
	out, whole := dst[len(dst):cap(dst)], len(values)&^7
	if width == 8 {
		copy(out, values[:whole])
	} else {
		packWords(out, Words(values), width)
	}
	packWords(out[whole/8*width:], []uint64{loadTail(values, whole)}, width)
	return dst[:len(dst)+size]
}

func packWords(out []byte, words []uint64, width int) {
	w := uint(width)
	by1, by2, by4 := uint64(1)<<(8-w)-1, uint64(1)<<(16-2*w)-1, uint64(1)<<(32-4*w)-1
	mask2, mask4, shift := uint64(0x0000FFFF0000FFFF), uint64(1)<<(24+w)-1, (56-7*w)&63
	at := 0
	for _, x := range words {
		x += x & 0x00FF00FF00FF00FF * by1
		x += x & mask2 * by2
		x += x & mask4 * by4
		binary.LittleEndian.PutUint64(out[at:at+8], x>>shift)
		at += width
	}
}

// spreader moves eight fields at the bottom of a word into its bytes.
type spreader struct{ all, high4, high2, high1, by4, by2, by1 uint64 }

func newSpreader(width int) spreader {
	w := uint(width)
	field := func(n uint) uint64 { return (1<<(n*w) - 1) << (n * w) }
	return spreader{
		1<<(8*w) - 1, field(4), field(2) * 0x00000001_00000001, field(1) * 0x0001_0001_0001_0001,
		1<<(32-4*w) - 1, 1<<(16-2*w) - 1, 1<<(8-w) - 1,
	}
}

func (s *spreader) spread(x uint64) uint64 {
	x += x & s.high4 * s.by4
	x += x & s.high2 * s.by2
	return x + x&s.high1*s.by1
}

// Unpack is the reverse of Pack, for len(out) values. Bytes past the end of data count as zeros.
func Unpack(out, data []byte, width int) {
	if width == 8 {
		copy(out, data)
		return
	}
	s, words, done := newSpreader(width), Words(out), 0
	for at := 0; done < len(words) && at+8 <= len(data); done, at = done+1, at+width {
		words[done] = s.spread(binary.LittleEndian.Uint64(data[at:at+8]) & s.all)
	}
	for ; 8*done < len(out); done++ {
		var last [8]byte
		binary.LittleEndian.PutUint64(last[:], s.spread(Load(data, done*width)&s.all))
		copy(out[8*done:], last[:])
	}
}

// UnpackTopFirst reads values that are packed highest bit first. len(out) is a
// multiple of 8, and data goes on for 8 bytes past the values.
func UnpackTopFirst(out, data []byte, width int) {
	s, words, drop, at := newSpreader(width), Words(out), uint(64-8*width)&63, 0
	for i := range words {
		words[i] = bits.ReverseBytes64(s.spread(binary.BigEndian.Uint64(data[at:at+8]) >> drop))
		at += width
	}
}
