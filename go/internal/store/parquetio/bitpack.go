package parquetio

import (
	"encoding/binary"
	"math/bits"

	"rxdb/go/internal/base/swar"
)

// alignedWidth is the bits for numbers up to largest, rounded up to a power of two.
// Values that never straddle bytes compress better: zstd's entropy coder sees whole bytes.
func alignedWidth(largest uint32) int {
	if largest == 0 {
		return 0
	}
	needed := bits.Len32(largest)
	return 1 << bits.Len(uint(needed-1))
}

// bytesFor is how many bytes hold some bits.
func bytesFor(bitCount int) int { return (bitCount + 7) / 8 }

// roundUp is the first multiple of step that is not below n.
func roundUp(n, step int) int { return (n + step - 1) / step * step }

// appendWide writes values of 16 or 32 bits.
func appendWide(dst []byte, values []uint32, width int) []byte {
	out := extend(&dst, len(values)*width/8)
	if width == 16 {
		for i, value := range values {
			binary.LittleEndian.PutUint16(out[2*i:], uint16(value))
		}
		return dst
	}
	for i, value := range values {
		binary.LittleEndian.PutUint32(out[4*i:], value)
	}
	return dst
}

// unpack reads len(out) values of any width up to 64.
func unpack[T uint32 | int32 | int64](out []T, data []byte, width int) {
	if width == 16 && len(data) >= 2*len(out) {
		for i := range out {
			out[i] = T(binary.LittleEndian.Uint16(data[2*i:]))
		}
		return
	}
	mask := uint64(1)<<width - 1
	for i := range out {
		bit := i * width
		x := swar.Load(data, bit/8) >> (bit % 8)
		if width > 56 { // it may reach into a ninth byte
			x |= swar.Load(data, bit/8+8) << (64 - bit%8)
		}
		out[i] = T(x & mask)
	}
}
