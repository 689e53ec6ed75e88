package parquetio

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// deltaText reads and writes DELTA_BYTE_ARRAY: each text as the length of the
// prefix that it shares with the one before, and the rest. Keys are short, so
// it moves whole words where a call to copy would cost more than the copying.
type deltaText struct {
	prefixes, lengths, sizes []int64
	suffixes                 []byte
}

func (d *deltaText) append(dst []byte, v *column.Vector) []byte {
	rows, ends := v.Len(), v.Values.Ends
	d.prefixes, d.lengths = column.Resize(d.prefixes, rows), column.Resize(d.lengths, rows)
	runs := rows
	if len(v.Runs) > 0 { // within a run, a text is all prefix
		d.sizes, runs = column.Resize(d.sizes, len(ends)), len(v.Runs)
		start := uint32(0)
		for entry, end := range ends {
			d.sizes[entry], start = int64(end-start), end
		}
		column.Lookup(v, d.sizes, d.prefixes)
		clear(d.lengths)
	}
	text, suffixes, prefixes, lengths := v.Values.Bytes, d.suffixes[:0], d.prefixes, d.lengths
	for run, row, last, lastSize := 0, 0, 0, 0; run < runs; run++ {
		entry, start := v.Entry(row), 0
		if entry > 0 {
			start = int(ends[entry-1])
		}
		size, shared := int(ends[entry])-start, 0
		for limit := min(size, lastSize); shared < limit; {
			same := bits.TrailingZeros64(swar.Load(text, last+shared)^swar.Load(text, start+shared)) / 8
			if shared = min(limit, shared+same); same < 8 {
				break
			}
		}
		if rest := size - shared; rest <= 8 {
			suffixes = binary.LittleEndian.AppendUint64(suffixes, swar.Load(text, start+shared))[:len(suffixes)+rest]
		} else {
			suffixes = append(suffixes, text[start+shared:start+size]...)
		}
		prefixes[row], lengths[row], last, lastSize = int64(shared), int64(size-shared), start, size
		if row++; len(v.Runs) > 0 {
			row = int(v.Runs[run])
		}
	}
	d.suffixes = suffixes
	return append(appendDelta(appendDelta(dst, prefixes), lengths), suffixes...)
}

// decode appends n rows to an Indexed vector, with an entry for each text that differs
// from the one before. Without shared prefixes the page is DELTA_LENGTH_BYTE_ARRAY.
func (d *deltaText) decode(into *column.Vector, n int, data []byte, sharedPrefixes bool) (err error) {
	d.prefixes, d.lengths = column.Resize(d.prefixes, n), column.Resize(d.lengths, n)
	if !sharedPrefixes {
		clear(d.prefixes)
	} else if data, err = decodeDelta(d.prefixes, data); err != nil {
		return err
	}
	if data, err = decodeDelta(d.lengths, data); err != nil {
		return err
	}
	// First find the rows that start a run, without a branch to mispredict.
	index, starts, lengths := extend(&into.Index, n), column.Resize(into.Runs, n+1), d.lengths[:n]
	runs, before, lastSize := 0, into.Values.Len()-1, int64(-1)
	for row, prefix := range d.prefixes[:len(index)] {
		change := lengths[row] | (lastSize - prefix)
		starts[runs] = uint32(row)
		runs += int(uint64(change|-change) >> 63)
		index[row], lastSize = uint32(before+runs), prefix+lengths[row]
	}
	if starts[runs] = uint32(n); starts[0] != 0 {
		return errPage
	}
	err = d.spell(into.Values, starts[:runs], data)
	into.Runs = starts[:copy(starts, starts[1:runs+1])]
	return err
}

// spell adds the texts of some rows.
func (d *deltaText) spell(into *column.Values, rows []uint32, suffixes []byte) error {
	text, ends, prefixes, lengths := into.Bytes, extend(&into.Ends, len(rows)), d.prefixes, d.lengths
	last, at := len(text), 0
	var low, high uint64 // the last text's first 16 bytes; reading them back from memory would stall
	for i, row := range rows {
		prefix, length, start := uint64(prefixes[row]), uint64(lengths[row]), len(text)
		if prefix > uint64(start-last) || length > uint64(len(suffixes)-at) || start > maxPageBytes {
			return errPage
		}
		if size := int(prefix + length); size <= 16 && length <= 8 {
			suffix, bit := swar.Load(suffixes, at), 8*prefix
			if prefix >= 8 {
				high = high&(1<<(bit-64)-1) | suffix<<(bit-64)
			} else {
				low, high = low&(1<<bit-1)|suffix<<bit, suffix>>(64-bit)
			}
			text = slices.Grow(text, 16)[:start+size]
			binary.LittleEndian.PutUint64(text[start:start+8], low)
			binary.LittleEndian.PutUint64(text[start+8:start+16], high)
		} else {
			text = append(append(text, text[last:last+int(prefix)]...), suffixes[at:at+int(length)]...)
			low, high = swar.Load(text, start), swar.Load(text, start+8)
		}
		ends[i], last, at = uint32(len(text)), start, at+int(length)
	}
	into.Bytes = text
	return nil
}
