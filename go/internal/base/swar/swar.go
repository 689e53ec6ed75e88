// Package swar works on many small values at a time: in an ordinary 64-bit word or, on x86, in vector registers.
// Every supported machine is little-endian, so a word's lowest byte is its first value.
package swar

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// Ones has 1 in each byte.
const Ones = 0x0101010101010101

// Words views the whole words of b.
func Words(b []byte) []uint64 {
	if len(b) < 8 {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/8)
}

// wholeWordBytes is how many bytes of b its Words cover.
func wholeWordBytes(b []byte) int { return len(b) &^ 7 }

// Load reads the word at a position, with zeros past the end.
func Load(b []byte, at int) uint64 {
	if at+8 <= len(b) {
		return binary.LittleEndian.Uint64(b[at:])
	}
	return loadTail(b, at)
}

func loadTail(b []byte, at int) (x uint64) {
	for i := len(b) - 1; i >= at; i-- {
		x = x<<8 | uint64(b[i])
	}
	return x
}

// Equal has 1 in each byte in which two words agree.
func Equal(x, y uint64) uint64 {
	const low7 = 0x7F * Ones
	differences := x ^ y
	// The addition carries into a byte's top bit if any of its lower bits is set.
	topIfDifferent := (differences&low7 + low7) | differences
	return ^topIfDifferent >> 7 & Ones
}

// Bits gathers bytes that are 0 or 1 into one, the first lowest.
func Bits(x uint64) uint8 {
	const toTopByte = 0x0102040810204080 // as a factor, it moves bit 8i to bit 56+i
	return uint8(x * toTopByte >> 56)
}

// AnyAtLeast reports whether any value reaches limit.
func AnyAtLeast(values []uint8, limit int) bool {
	const topBit = 128
	if largest, done := largestVectors(values); done > 0 {
		if int(largest) >= limit {
			return true
		}
		values = values[done:]
	}
	if limit <= topBit {
		// A byte that reaches the limit has its top bit set, either before it is raised or after.
		raise := uint64(topBit-limit) * Ones
		var tops uint64
		for _, x := range Words(values) {
			tops |= x | (x + raise)
		}
		if tops&(topBit*Ones) != 0 {
			return true
		}
		values = values[wholeWordBytes(values):]
	}
	return len(values) > 0 && int(slices.Max(values)) >= limit
}

// CountBits is the number of bits set.
func CountBits(bitmap []byte) int {
	n := bits.OnesCount64(loadTail(bitmap, wholeWordBytes(bitmap)))
	for _, x := range Words(bitmap) {
		n += bits.OnesCount64(x)
	}
	return n
}
