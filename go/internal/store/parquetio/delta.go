package parquetio

import (
	"encoding/binary"
	"math"
	"slices"

	"rxdb/go/internal/base/swar"
)

// Values to a block and to a miniblock: as rxdb writes them, and the most that it reads.
const (
	deltaBlock     = 128
	deltaMiniblock = 32
	maxDeltaBlock  = 1 << 20
)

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
	for block := range slices.Chunk(values[1:], deltaBlock) {
		dst = appendDeltaBlock(dst, block, previous)
		previous = block[len(block)-1]
	}
	return dst
}

// appendDeltaBlock writes the block's smallest step, and then by how much each step exceeds it, all in one width.
func appendDeltaBlock(dst []byte, block []int64, previous int64) []byte {
	smallest, largest := stepRange(block, previous)
	width := alignedWidth(uint32(largest - smallest))
	dst = binary.AppendVarint(dst, smallest)
	dst = append(dst, byte(width), byte(width), byte(width), byte(width)) // of each miniblock
	padded := roundUp(len(block), deltaMiniblock)
	switch {
	case width > 8:
		var wide [deltaBlock]uint32
		excessSteps(&wide, block, previous, smallest)
		return appendWide(dst, wide[:padded], width)
	case width > 0:
		var narrow [deltaBlock]uint8
		excessSteps(&narrow, block, previous, smallest)
		return swar.Pack(dst, narrow[:padded], width)
	}
	return dst
}

func stepRange(block []int64, previous int64) (smallest, largest int64) {
	smallest, largest = math.MaxInt64, math.MinInt64
	for _, value := range block {
		step := value - previous
		smallest = min(smallest, step)
		largest = max(largest, step)
		previous = value
	}
	return smallest, largest
}

func excessSteps[T uint8 | uint32](out *[deltaBlock]T, block []int64, previous, smallest int64) {
	for i, value := range block {
		out[i] = T(value - previous - smallest)
		previous = value
	}
}

// varints reads the headers of a delta stream. The first failure sticks.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	number, n := binary.Uvarint(v.data)
	if n <= 0 {
		v.failed = true
		return 0
	}
	v.data = v.data[n:]
	return number
}

func (v *varints) signed() int64 {
	zigzag := v.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// decodeDelta fills out from DELTA_BINARY_PACKED, and returns the bytes that follow.
func decodeDelta(out []int64, data []byte) ([]byte, error) {
	in := varints{data: data}
	block := in.unsigned()
	miniblocks := in.unsigned()
	count := in.unsigned()
	value := in.signed()
	if in.failed || count != uint64(len(out)) || !soundBlocks(block, miniblocks) {
		return nil, errPage
	}
	if len(out) == 0 {
		return in.data, nil
	}
	out[0] = value
	out = out[1:]
	perMiniblock := int(block / miniblocks)
	narrow := make([]uint8, block)
	for len(out) > 0 {
		smallest := in.signed()
		if in.failed || len(in.data) < int(miniblocks) {
			return nil, errPage
		}
		widths := in.data[:miniblocks]
		in.data = in.data[miniblocks:]
		for len(widths) > 0 && len(out) > 0 {
			width := int(widths[0])
			alike := leadingAlike(widths) // miniblocks of one width are one run
			run := out[:min(alike*perMiniblock, len(out))]
			if width > 64 || bytesFor(len(run)*width) > len(in.data) {
				return nil, errPage
			}
			value = addUpSteps(run, narrow, in.data, width, value, smallest)
			size := roundUp(len(run), perMiniblock) * width / 8
			in.data = in.data[min(size, len(in.data)):]
			widths = widths[alike:]
			out = out[len(run):]
		}
	}
	return in.data, nil
}

func soundBlocks(block, miniblocks uint64) bool {
	return block <= maxDeltaBlock && miniblocks > 0 && miniblocks <= block/8
}

// leadingAlike counts the first width and those after it that are the same.
func leadingAlike(widths []byte) int {
	n := 1
	for n < len(widths) && widths[n] == widths[0] {
		n++
	}
	return n
}

// addUpSteps fills out with the values that follow value, and returns the last. Each step
// is smallest plus a number packed in data. narrow is scratch space, at least as long as out.
func addUpSteps(out []int64, narrow, data []byte, width int, value, smallest int64) int64 {
	switch {
	case width == 0:
		for i := range out {
			value += smallest
			out[i] = value
		}
	case width <= 8:
		narrow = narrow[:len(out)]
		swar.Unpack(narrow, data, width)
		for i, excess := range narrow {
			value += smallest + int64(excess)
			out[i] = value
		}
	default:
		unpack(out, data, width)
		for i, excess := range out {
			value += smallest + excess
			out[i] = value
		}
	}
	return value
}
