package swar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Order says how packed values lie in their bytes.
type Order int

const (
	lowFirst Order = iota
	// TopFirst has the highest bit of each byte first.
	TopFirst
	// TopFirstInWords has the highest bit of each little-endian word of 32 bits first.
	TopFirstInWords
	orders
)

// lowBits has its lowest n bits set.
func lowBits(n uint) uint64 { return 1<<n - 1 }

// moveUp moves the masked bits of x up by n places, where by is lowBits(n).
// It multiplies, because a shift by a variable is slow on older x86 machines.
func moveUp(x, mask, by uint64) uint64 { return x + (x&mask)*by }

// Pack appends values of up to 8 bits, lowest bit first, padded with zeros to a multiple of eight.
func Pack(dst, values []uint8, width int) []byte {
	size := (len(values) + 7) / 8 * width
	dst = slices.Grow(dst, size+8)
	out := dst[len(dst):cap(dst)]
	switch width {
	case 1:
		EqualBits(out, values, 1)
	case 8:
		copy(out, values)
		clear(out[len(values):size])
	default:
		done := packVectors(out, values, width)
		whole := wholeWordBytes(values)
		packWords(out[done/8*width:], Words(values[done:]), width)
		packWords(out[whole/8*width:], []uint64{loadTail(values, whole)}, width)
	}
	return dst[:len(dst)+size]
}

// packWords writes the low width bits of each byte, end to end. It overwrites up to 8 bytes past them.
func packWords(out []byte, words []uint64, width int) {
	const evenBytes, evenPairs = 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF
	w := uint(width)
	lowerFour := lowBits(24 + w)
	by1 := lowBits(8 - w)
	by2 := lowBits(16 - 2*w)
	by4 := lowBits(32 - 4*w)
	gap := (56 - 7*w) & 63 // what is left below the fields; the mask spares a check of the shift
	at := 0
	for _, x := range words {
		x = moveUp(x, evenBytes, by1) // each even field joins the next,
		x = moveUp(x, evenPairs, by2) // each even pair the next pair,
		x = moveUp(x, lowerFour, by4) // and the lower four the upper four
		binary.LittleEndian.PutUint64(out[at:at+8], x>>gap)
		at += width
	}
}

// spreader moves eight fields at the bottom of a word into its bytes.
type spreader struct {
	all                 uint64 // masks the eight fields
	high4, high2, high1 uint64 // mask the upper half of the eight, of each four and of each pair
	by4, by2, by1       uint64 // how far those move, for moveUp
}

func newSpreader(width int) spreader {
	const inEachHalf, inEachQuarter = 0x00000001_00000001, 0x0001_0001_0001_0001
	w := uint(width)
	upper := func(fields uint) uint64 { return lowBits(fields*w) << (fields * w) }
	return spreader{
		all:   lowBits(8 * w),
		high4: upper(4),
		high2: upper(2) * inEachHalf,
		high1: upper(1) * inEachQuarter,
		by4:   lowBits(32 - 4*w),
		by2:   lowBits(16 - 2*w),
		by1:   lowBits(8 - w),
	}
}

func (s *spreader) spread(x uint64) uint64 {
	x = moveUp(x, s.high4, s.by4)
	x = moveUp(x, s.high2, s.by2)
	return moveUp(x, s.high1, s.by1)
}

// Unpack is the reverse of Pack, for len(out) values. Bytes past the end of data count as zeros.
func Unpack(out, data []byte, width int) {
	if width == 8 {
		copy(out, data)
		return
	}
	s := newSpreader(width)
	words := Words(out)
	done := unpackVectors(out, data, width, lowFirst) / 8
	for at := done * width; done < len(words) && at+8 <= len(data); at += width {
		words[done] = s.spread(binary.LittleEndian.Uint64(data[at:at+8]) & s.all)
		done++
	}
	for ; 8*done < len(out); done++ {
		var last [8]byte
		binary.LittleEndian.PutUint64(last[:], s.spread(Load(data, done*width)&s.all))
		copy(out[8*done:], last[:])
	}
}

// UnpackTopFirst reads values that are packed highest bit first. len(out) is a
// multiple of 8, and data goes on for 16 bytes past the values. It may spoil data.
func UnpackTopFirst(out, data []byte, width int, order Order) {
	done := unpackVectors(out, data, width, order)
	out = out[done:]
	data = data[done*width/8:]
	if order == TopFirstInWords {
		SwapWords(data)
	}
	s := newSpreader(width)
	words := Words(out)
	drop := uint(64-8*width) & 63
	at := 0
	for i := range words {
		fields := binary.BigEndian.Uint64(data[at:at+8]) >> drop
		words[i] = bits.ReverseBytes64(s.spread(fields))
		at += width
	}
}

// SwapWords turns the order TopFirstInWords into TopFirst.
func SwapWords(raw []byte) {
	words := Words(raw)
	for i, x := range words {
		words[i] = reverseEachHalf(x)
	}
}

// reverseEachHalf reverses the four bytes of each half of x. Reversing all eight swaps the halves back.
func reverseEachHalf(x uint64) uint64 { return bits.ReverseBytes64(bits.RotateLeft64(x, 32)) }
