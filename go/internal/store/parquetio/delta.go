package parquetio

import (
	"encoding/binary"
	"math"

	"rxdb/go/internal/base/swar"
)

const deltaBlock, deltaMiniblock = 128, 32

// appendDelta writes DELTA_BINARY_PACKED. The values fit an int32 and are not negative.
func appendDelta(dst []byte, values []int64) []byte {
	dst = binary.AppendUvarint(dst, deltaBlock)
	dst = binary.AppendUvarint(dst, deltaBlock/deltaMiniblock)
	dst = binary.AppendUvarint(dst, uint64(len(values)))
	if len(values) == 0 {
		return append(dst, 0)
	}
	previous := values[0]
	dst = binary.AppendVarint(dst, previous)
	for values = values[1:]; len(values) > 0; {
		n := min(len(values), deltaBlock)
		block, before := values[:n], previous
		smallest, largest := int64(math.MaxInt64), int64(math.MinInt64)
		for _, value := range block {
			smallest, largest, previous = min(smallest, value-previous), max(largest, value-previous), value
		}
		width := alignedWidth(uint32(largest - smallest))
		dst, values = append(binary.AppendVarint(dst, smallest), byte(width), byte(width), byte(width), byte(width)), values[n:]
		padded := (n + deltaMiniblock - 1) &^ (deltaMiniblock - 1)
		if width > 8 {
			var wide [deltaBlock]uint32
			for i, value := range block {
				wide[i], before = uint32(value-before-smallest), value
			}
			dst = appendWide(dst, wide[:padded], width)
		} else if width > 0 {
			var narrow [deltaBlock]uint8
			for i, value := range block {
				narrow[i], before = uint8(value-before-smallest), value
			}
			dst = swar.Pack(dst, narrow[:padded], width)
		}
	}
	return dst
}

// varints reads the headers of a delta stream. The first failure sticks.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	number, n := binary.Uvarint(v.data)
	v.data, v.failed = v.data[max(n, 0):], v.failed || n <= 0
	return number
}

func (v *varints) signed() int64 {
	zigzag := v.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// decodeDelta fills out from DELTA_BINARY_PACKED, and returns the bytes that follow.
func decodeDelta(out []int64, data []byte) ([]byte, error) {
	in := varints{data: data}
	block, miniblocks, count, value := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	if in.failed || count != uint64(len(out)) || block > 1<<20 || miniblocks == 0 || block < 8*miniblocks || miniblocks > block {
		return nil, errPage
	}
	if len(out) == 0 {
		return in.data, nil
	}
	out[0], out = value, out[1:]
	perMiniblock := int(block / miniblocks)
	narrow := make([]uint8, block)
	for len(out) > 0 {
		smallest := in.signed()
		if in.failed || len(in.data) < int(miniblocks) {
			return nil, errPage
		}
		widths := in.data[:miniblocks]
		in.data = in.data[miniblocks:]
		for i := 0; i < len(widths) && len(out) > 0; i++ {
			width, size := int(widths[i]), perMiniblock
			for ; i+1 < len(widths) && widths[i+1] == widths[i]; i++ {
				size += perMiniblock // miniblocks of one width are one run
			}
			mini := out[:min(size, len(out))]
			size = (len(mini) + perMiniblock - 1) / perMiniblock * perMiniblock
			if width > 64 || (len(mini)*width+7)/8 > len(in.data) {
				return nil, errPage
			}
			switch {
			case width == 0:
				for j := range mini {
					value += smallest
					mini[j] = value
				}
			case width <= 8:
				swar.Unpack(narrow[:len(mini)], in.data, width)
				for j, delta := range narrow[:len(mini)] {
					value += smallest + int64(delta)
					mini[j] = value
				}
			default:
				unpack(mini, in.data, width)
				for j, delta := range mini {
					value += smallest + delta
					mini[j] = value
				}
			}
			out, in.data = out[len(mini):], in.data[min(size*width/8, len(in.data)):]
		}
	}
	return in.data, nil
}
