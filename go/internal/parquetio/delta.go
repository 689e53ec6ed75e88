package parquetio

import (
	"encoding/binary"
	"math"
	"math/bits"

	"rxdb/go/internal/column"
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
		var deltas [deltaBlock]uint32
		smallest, largest := int64(math.MaxInt64), int64(math.MinInt64)
		for i, value := range values[:n] {
			delta := value - previous
			deltas[i%deltaBlock], previous = uint32(delta), value
			smallest, largest = min(smallest, delta), max(largest, delta)
		}
		values = values[n:]
		dst = append(binary.AppendVarint(dst, smallest), 0, 0, 0, 0)
		widths := len(dst) - 4
		for start := 0; start < n && smallest != largest; start += deltaMiniblock {
			mini := deltas[start : start+deltaMiniblock]
			var narrow [deltaMiniblock]uint8
			var all uint32
			for i := range mini[:min(deltaMiniblock, n-start)] {
				mini[i] -= uint32(smallest)
				narrow[i], all = uint8(mini[i]), all|mini[i]
			}
			width := alignedWidth(all)
			if dst[widths+start/deltaMiniblock] = byte(width); width <= 8 {
				dst = appendPackedBytes(dst, narrow[:], width)
			} else {
				dst = appendWide(dst, mini, width)
			}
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
	narrow := make([]uint8, perMiniblock)
	for len(out) > 0 {
		smallest := in.signed()
		if in.failed || len(in.data) < int(miniblocks) {
			return nil, errPage
		}
		widths := in.data[:miniblocks]
		in.data = in.data[miniblocks:]
		for i := 0; i < len(widths) && len(out) > 0; i++ {
			width, mini := int(widths[i]), out[:min(perMiniblock, len(out))]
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
				unpackBytes(narrow, in.data, width)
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
			out, in.data = out[len(mini):], in.data[min(perMiniblock*width/8, len(in.data)):]
		}
	}
	return in.data, nil
}

// deltaText reads and writes DELTA_BYTE_ARRAY: each text as the length of the
// prefix that it shares with the one before, and the rest.
type deltaText struct {
	prefixes, lengths []int64
	suffixes          []byte
}

func (d *deltaText) append(dst []byte, v *column.Vector) []byte {
	d.prefixes, d.lengths, d.suffixes = column.Resize(d.prefixes, v.Len()), column.Resize(d.lengths, v.Len()), d.suffixes[:0]
	var previous []byte
	last := -1
	for row := range d.prefixes {
		entry := v.Entry(row)
		if entry == last {
			d.prefixes[row], d.lengths[row] = int64(len(previous)), 0
			continue
		}
		text := v.Values.Text(entry)
		shared := sharedPrefix(previous, text)
		d.prefixes[row], d.lengths[row] = int64(shared), int64(len(text)-shared)
		for _, b := range text[shared:] { // a byte or two, for which a call to copy is slow
			d.suffixes = append(d.suffixes, b)
		}
		previous, last = text, entry
	}
	return append(appendDelta(appendDelta(dst, d.prefixes), d.lengths), d.suffixes...)
}

func sharedPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	a, b = a[:cap(a)], b[:cap(b)] // to compare by words, even past the end
	for i := 0; i < n; i += 8 {
		if differ := load(a, i) ^ load(b, i); differ != 0 {
			return min(n, i+bits.TrailingZeros64(differ)/8)
		}
	}
	return n
}

// decode adds an entry for each text that differs from the one before, and fills index.
// Without shared prefixes the page is DELTA_LENGTH_BYTE_ARRAY.
func (d *deltaText) decode(into *column.Values, index []uint32, data []byte, sharedPrefixes bool) (err error) {
	d.prefixes, d.lengths = column.Resize(d.prefixes, len(index)), column.Resize(d.lengths, len(index))
	if !sharedPrefixes {
		clear(d.prefixes)
	} else if data, err = decodeDelta(d.prefixes, data); err != nil {
		return err
	}
	if data, err = decodeDelta(d.lengths, data); err != nil {
		return err
	}
	text, ends := into.Bytes, into.Ends
	start := len(text) // of the previous entry
	for row, prefix := range d.prefixes {
		length, previous := d.lengths[row], text[start:]
		if uint64(prefix) > uint64(len(previous)) || uint64(length) > uint64(len(data)) || len(text) > maxPageBytes {
			return errPage
		}
		if row == 0 || length > 0 || int(prefix) < len(previous) {
			start = len(text)
			text = append(text, previous[:prefix]...)
			for _, b := range data[:length] {
				text = append(text, b)
			}
			data, ends = data[length:], append(ends, uint32(len(text)))
		}
		index[row] = uint32(len(ends) - 1)
	}
	into.Bytes, into.Ends = text, ends
	return nil
}
