package parquetio

import (
	"encoding/binary"

	"rxdb/go/internal/base/swar"
)

// Values to a block and to a miniblock: as rxdb writes them, and the most that it reads.
const (
	deltaBlock     = 128
	deltaMiniblock = 32
	maxDeltaBlock  = 1 << 20
)

// appendDelta writes DELTA_BINARY_PACKED. The values are not negative.
func appendDelta(dst []byte, values []int32) []byte {
	dst = binary.AppendUvarint(dst, deltaBlock)
	dst = binary.AppendUvarint(dst, deltaBlock/deltaMiniblock)
	dst = binary.AppendUvarint(dst, uint64(len(values)))
	if len(values) == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, int64(values[0]))
	var block stepBlock
	for before := 0; before+1 < len(values); before += deltaBlock {
		dst = block.append(dst, values[before:min(before+1+deltaBlock, len(values))])
	}
	return dst
}

// stepBlock is the room in which one block is worked out.
type stepBlock struct {
	steps  [deltaBlock]int32
	narrow [deltaBlock]uint8
	wide   [deltaBlock]uint32
}

// append writes the smallest step between some values, and then by how much each step exceeds it, all in one width.
func (b *stepBlock) append(dst []byte, values []int32) []byte {
	steps := b.steps[:len(values)-1]
	smallest, largest := swar.Steps(steps, values)
	width := alignedWidth(uint32(largest - smallest))
	dst = binary.AppendVarint(dst, int64(smallest))
	dst = append(dst, byte(width), byte(width), byte(width), byte(width)) // of each miniblock
	padded := roundUp(len(steps), deltaMiniblock)
	switch {
	case width > 8:
		for i, step := range steps {
			b.wide[i] = uint32(step - smallest)
		}
		clear(b.wide[len(steps):padded])
		return appendWide(dst, b.wide[:padded], width)
	case width > 0:
		swar.Excess(b.narrow[:], steps, smallest)
		clear(b.narrow[len(steps):padded])
		return swar.Pack(dst, b.narrow[:padded], width)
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

// decodeDelta fills out from DELTA_BINARY_PACKED, and returns the bytes that follow. Steps wrap around.
func decodeDelta[T int32 | int64](out []T, data []byte) ([]byte, error) {
	in := varints{data: data}
	block := in.unsigned()
	miniblocks := in.unsigned()
	count := in.unsigned()
	value := T(in.signed())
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
		smallest := T(in.signed())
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
func addUpSteps[T int32 | int64](out []T, narrow, data []byte, width int, value, smallest T) T {
	if ints, areInt32 := any(out).([]int32); areInt32 && width <= 8 {
		narrow = narrow[:len(out)]
		if width == 0 {
			clear(narrow)
		} else {
			swar.Unpack(narrow, data, width)
		}
		swar.AddUp(ints, narrow, int32(value), int32(smallest))
		return out[len(out)-1]
	}
	unpack(out, data, width)
	for i, excess := range out {
		value += smallest + excess
		out[i] = value
	}
	return value
}
