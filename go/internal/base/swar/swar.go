// Package swar works on eight one-byte values at a time, in an ordinary 64-bit word.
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
	x ^= y
	return ^(x&low7 + low7 | x) >> 7 & Ones
}

// Bits gathers bytes that are 0 or 1 into one, the first lowest.
func Bits(x uint64) uint8 { return uint8(x * 0x0102040810204080 >> 56) }

// AnyAtLeast reports whether any value reaches limit.
func AnyAtLeast(values []uint8, limit int) bool {
	var tops uint64
	if limit <= 128 {
		raise := uint64(128-limit) * Ones
		for _, x := range Words(values) {
			tops |= x | (x + raise)
		}
		values = values[len(values)&^7:]
	}
	return tops&(128*Ones) != 0 || len(values) > 0 && int(slices.Max(values)) >= limit
}

// CountBits is the number of bits set.
func CountBits(bitmap []byte) int {
	n := bits.OnesCount64(loadTail(bitmap, len(bitmap)&^7))
	for _, x := range Words(bitmap) {
		n += bits.OnesCount64(x)
	}
	return n
}
