package plain

import (
	"encoding/binary"
	"math/bits"
)

// sparePadding follows packed bytes, so that eight can be read at any value.
const sparePadding = 8

// bitReader takes bits from bytes, the highest first.
type bitReader struct {
	data []byte
	bit  uint
}

// highBytesFirst reorders the little-endian words of a PCK file, so that they read as a BIN file does.
func highBytesFirst(data []byte) {
	for at := 0; at+8 <= len(data); at += 8 { // the padding makes up for an odd word
		two := data[at : at+8]
		binary.BigEndian.PutUint64(two, bits.RotateLeft64(binary.LittleEndian.Uint64(two), 32))
	}
}

// peek has the next 57 bits or more at the top of a word.
func (r *bitReader) peek() uint64 { return binary.BigEndian.Uint64(r.data[r.bit/8:]) << (r.bit % 8) }

// next returns the next n bits, for n from 1 to 57.
func (r *bitReader) next(n uint) uint64 {
	number := r.peek() >> (64 - n)
	r.bit += n
	return number
}

// addAtGroups reads n times four numbers of the given width. To the sum for the first it adds mark,
// to that for the next mark + step, and so on. It is next in a loop, four at a time.
func (r *bitReader) addAtGroups(sums *groupSums, n int, width uint, mark, step uint64) {
	if width == groupBits {
		r.addAtFullGroups(sums, n, mark, step)
		return
	}
	reader := *r
	up := uint64(1) << width
	for range n {
		// Multiplying moves the top bits of the word into a word of their own.
		first, rest := bits.Mul64(reader.peek(), up)
		second, rest := bits.Mul64(rest, up)
		third, rest := bits.Mul64(rest, up)
		fourth, _ := bits.Mul64(rest, up)
		sums[first%groupValues] += mark
		sums[second%groupValues] += mark + step
		sums[third%groupValues] += mark + 2*step
		sums[fourth%groupValues] += mark + 3*step
		mark += 4 * step
		reader.bit += 4 * width
	}
	*r = reader
}

// addAtFullGroups is addAtGroups for the commonest width, with which four groups are six bytes.
func (r *bitReader) addAtFullGroups(sums *groupSums, n int, mark, step uint64) {
	data, skipped := r.data[r.bit/8:], r.bit%8
	r.bit += uint(n) * 4 * groupBits
	for at := 0; at < 6*n; at += 6 {
		word := binary.BigEndian.Uint64(data[at:at+8]) << skipped
		sums[word>>52] += mark
		mark += step
		sums[word>>40%groupValues] += mark
		mark += step
		sums[word>>28%groupValues] += mark
		mark += step
		sums[word>>16%groupValues] += mark
		mark += step
	}
}
