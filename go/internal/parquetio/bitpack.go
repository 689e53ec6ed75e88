package parquetio

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// alignedWidth is the bits for numbers up to largest, rounded up to a power of two.
// Values that never straddle bytes compress better: zstd's entropy coder sees whole bytes.
func alignedWidth(largest uint32) int {
	if largest == 0 {
		return 0
	}
	return 1 << bits.Len(uint(bits.Len32(largest)-1))
}

// appendPackedBytes packs values of up to 8 bits, lowest bit first, padded with zeros to a multiple of eight.
func appendPackedBytes(dst, values []uint8, width int) []byte {
	size := (len(values) + 7) / 8 * width
	dst = slices.Grow(dst, size+8)
	out, w := dst[len(dst):cap(dst)], uint(width)
	whole := len(values) &^ 7
	if width == 8 {
		copy(out, values[:whole])
	} else {
		for at, rest := 0, values; len(rest) >= 8; at, rest = at+width, rest[8:] {
			binary.LittleEndian.PutUint64(out[at:], squeeze(binary.LittleEndian.Uint64(rest), w))
		}
	}
	var tail [8]byte
	copy(tail[:], values[whole:])
	binary.LittleEndian.PutUint64(out[whole/8*width:], squeeze(binary.LittleEndian.Uint64(tail[:]), w))
	return dst[:len(dst)+size]
}

// squeeze joins the low w bits of each of eight bytes.
func squeeze(x uint64, w uint) uint64 {
	x = x&0x00FF00FF00FF00FF | x&0xFF00FF00FF00FF00>>((8-w)&63)
	x = x&0x0000FFFF0000FFFF | x&0xFFFF0000FFFF0000>>((16-2*w)&63)
	return x&0xFFFFFFFF | x>>32<<(4*w&63)
}

// appendWide writes values of 16 or 32 bits.
func appendWide(dst []byte, values []uint32, width int) []byte {
	for _, value := range values {
		if width == 16 {
			dst = binary.LittleEndian.AppendUint16(dst, uint16(value))
		} else {
			dst = binary.LittleEndian.AppendUint32(dst, value)
		}
	}
	return dst
}

// load reads up to eight bytes at a position, with zeros past the end.
func load(data []byte, at int) uint64 {
	if at+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	var tail [8]byte
	copy(tail[:], data[min(at, len(data)):])
	return binary.LittleEndian.Uint64(tail[:])
}

// unpackBytes is the reverse of appendPackedBytes, for len(out) values.
func unpackBytes(out, data []byte, width int) {
	if width == 8 {
		copy(out, data)
		return
	}
	w := uint(width)
	mask4 := uint64(1)<<(4*w) - 1
	mask2 := (uint64(1)<<(2*w) - 1) * 0x00000001_00000001
	mask1 := (uint64(1)<<w - 1) * 0x0001_0001_0001_0001
	at := 0
	for ; len(out) >= 8 && at+8 <= len(data); out, at = out[8:], at+width {
		x := binary.LittleEndian.Uint64(data[at:])
		x = x&mask4 | x>>(4*w&63)&mask4<<32
		x = x&mask2 | x>>(2*w&63)&mask2<<16
		binary.LittleEndian.PutUint64(out, x&mask1|x>>(w&63)&mask1<<8)
	}
	unpack(out, data[min(at, len(data)):], width)
}

// unpack reads len(out) values of any width up to 64.
func unpack[T uint8 | uint32 | int64](out []T, data []byte, width int) {
	mask := uint64(1)<<width - 1
	for i := range out {
		bit := i * width
		x := load(data, bit/8) >> (bit % 8)
		if width > 56 {
			x |= load(data, bit/8+8) << (64 - bit%8)
		}
		out[i] = T(x & mask)
	}
}
