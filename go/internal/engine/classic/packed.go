package classic

import (
	"encoding/binary"
	"math/bits"

	"rxdb/go/internal/engine"
)

// packedPadding lets the unpackers load eight bytes at any value of a last, partial block.
const packedPadding = 144

// readPacked returns the whole words that hold rows. They start at a multiple
// of 32 rows, and skip says how many values come before the first one wanted.
func (c *storedColumn) readPacked(buffer []byte, rows engine.Span) (raw []byte, skip int, err error) {
	skip = rows.Lo % 32
	start := (rows.Lo - skip) * c.bits / 8
	raw, err = c.file.read(buffer, start, int(c.bytesFor(rows.Hi, c.bits))-start, packedPadding)
	return raw, skip, err
}

// swapWords turns PCK's little-endian words into BIN's plain bit stream.
func swapWords(raw []byte) {
	for ; len(raw) >= 8; raw = raw[8:] {
		binary.BigEndian.PutUint64(raw, bits.RotateLeft64(binary.LittleEndian.Uint64(raw), 32))
	}
}

// unpackBytes spreads values of up to 8 bits, eight at a time. len(out) is a multiple of 8.
func unpackBytes(out, stream []byte, width int) {
	w := uint(width)
	mask4 := uint64(1)<<(4*w) - 1
	mask2 := (uint64(1)<<(2*w) - 1) * 0x00000001_00000001
	mask1 := (uint64(1)<<w - 1) * 0x0001_0001_0001_0001
	for at := 0; len(out) >= 8; out, at = out[8:], at+width {
		x := binary.BigEndian.Uint64(stream[at:]) >> ((64 - 8*w) & 63)
		x = x&mask4 | x>>(4*w&63)<<32
		x = x&mask2 | x>>(2*w&63)&mask2<<16
		x = x&mask1 | x>>(w&63)&mask1<<8
		binary.BigEndian.PutUint64(out, x)
	}
}

// unpack reads values of up to 32 bits, after skipping some.
func unpack[T uint32 | int64](out []T, stream []byte, width, skip int) {
	bit, drop := uint(skip*width), uint(64-width)&63
	for i := range out {
		out[i] = T(binary.BigEndian.Uint64(stream[bit/8:]) << (bit % 8) >> drop)
		bit += uint(width)
	}
}
