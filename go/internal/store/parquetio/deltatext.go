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
	d.resize(v.Len())
	d.split(v)
	dst = appendDelta(dst, d.prefixes)
	dst = appendDelta(dst, d.lengths)
	return append(dst, d.suffixes...)
}

func (d *deltaText) resize(rows int) {
	d.prefixes = column.Resize(d.prefixes, rows)
	d.lengths = column.Resize(d.lengths, rows)
}

// assumeRepeats describes every row as a repeat of the one before: all prefix and no suffix.
func (d *deltaText) assumeRepeats(v *column.Vector) {
	d.sizes = column.Resize(d.sizes, len(v.Values.Ends))
	start := uint32(0)
	for entry, end := range v.Values.Ends {
		d.sizes[entry] = int64(end - start)
		start = end
	}
	column.Lookup(v, d.sizes, d.prefixes)
	clear(d.lengths)
}

// split works out each row's prefix and suffix. Where runs are known, it compares only their first rows.
func (d *deltaText) split(v *column.Vector) {
	runs := v.Len()
	if len(v.Runs) > 0 {
		runs = len(v.Runs)
		d.assumeRepeats(v)
	}
	text, ends := v.Values.Bytes, v.Values.Ends
	prefixes, lengths := d.prefixes, d.lengths
	suffixes := d.suffixes[:0]
	var row, last, lastSize int
	for run := range runs {
		entry := v.Entry(row)
		start := 0
		if entry > 0 {
			start = int(ends[entry-1])
		}
		size := int(ends[entry]) - start
		limit := min(size, lastSize)
		shared := 0
		for shared < limit {
			same := bytesAlike(swar.Load(text, last+shared), swar.Load(text, start+shared))
			shared = min(limit, shared+same)
			if same < 8 {
				break
			}
		}
		rest := size - shared
		if rest <= 8 {
			suffixes = appendLowBytes(suffixes, swar.Load(text, start+shared), rest)
		} else {
			suffixes = append(suffixes, text[start+shared:start+size]...)
		}
		prefixes[row] = int64(shared)
		lengths[row] = int64(rest)
		last, lastSize = start, size
		row++
		if len(v.Runs) > 0 {
			row = int(v.Runs[run])
		}
	}
	d.suffixes = suffixes
}

// bytesAlike is how many bytes two words share before they first differ.
func bytesAlike(x, y uint64) int { return bits.TrailingZeros64(x^y) / 8 }

// appendLowBytes appends the first n bytes of a word.
func appendLowBytes(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+n]
}

// decode appends n rows to an Indexed vector, with an entry for each text that differs
// from the one before. Without shared prefixes the page is DELTA_LENGTH_BYTE_ARRAY.
func (d *deltaText) decode(into *column.Vector, n int, data []byte, sharedPrefixes bool) (err error) {
	d.resize(n)
	if sharedPrefixes {
		if data, err = decodeDelta(d.prefixes, data); err != nil {
			return err
		}
	} else {
		clear(d.prefixes)
	}
	if data, err = decodeDelta(d.lengths, data); err != nil {
		return err
	}
	index := extend(&into.Index, n)
	starts := column.Resize(into.Runs, n+1)
	runs := d.findRuns(index, starts, into.Values.Len())
	starts[runs] = uint32(n)
	if starts[0] != 0 {
		return errPage
	}
	err = d.spell(into.Values, starts[:runs], data)
	copy(starts, starts[1:runs+1]) // each run ends where the next starts
	into.Runs = starts[:runs]
	return err
}

// findRuns lists in starts the rows whose text is not a repeat, and returns how many there are.
// It gives each run an entry in index, counting from firstEntry. It has no branch to mispredict.
func (d *deltaText) findRuns(index, starts []uint32, firstEntry int) (runs int) {
	lengths := d.lengths[:len(index)]
	entryBefore := firstEntry - 1
	lastSize := int64(-1)
	for row, prefix := range d.prefixes[:len(index)] {
		added, dropped := lengths[row], lastSize-prefix
		starts[runs] = uint32(row) // a repeat's is overwritten
		runs += oneUnlessZero(added | dropped)
		index[row] = uint32(entryBefore + runs)
		lastSize = prefix + added
	}
	return runs
}

func oneUnlessZero(x int64) int { return int(uint64(x|-x) >> 63) }

// spell adds the texts of some rows.
func (d *deltaText) spell(into *column.Values, rows []uint32, suffixes []byte) error {
	text := into.Bytes
	ends := extend(&into.Ends, len(rows))
	prefixes, lengths := d.prefixes, d.lengths
	last := len(text)    // where the last text starts
	at := 0              // where the next suffix starts
	var low, high uint64 // the last text's first 16 bytes; reading them back from memory would stall
	for i, row := range rows {
		prefix, length := uint64(prefixes[row]), uint64(lengths[row])
		start := len(text)
		if prefix > uint64(start-last) || length > uint64(len(suffixes)-at) || start > maxPageBytes {
			return errPage
		}
		size := int(prefix + length)
		if size <= 16 && length <= 8 {
			low, high = splice(low, high, prefix, swar.Load(suffixes, at))
			text = slices.Grow(text, 16)[:start+size]
			binary.LittleEndian.PutUint64(text[start:start+8], low)
			binary.LittleEndian.PutUint64(text[start+8:start+16], high)
		} else {
			text = append(text, text[last:last+int(prefix)]...)
			text = append(text, suffixes[at:at+int(length)]...)
			low, high = swar.Load(text, start), swar.Load(text, start+8)
		}
		ends[i] = uint32(len(text))
		last = start
		at += int(length)
	}
	into.Bytes = text
	return nil
}

// splice keeps the first prefix bytes of the 16 in low and high, and puts the bytes of suffix after them.
func splice(low, high, prefix, suffix uint64) (newLow, newHigh uint64) {
	bit := 8 * prefix
	if prefix >= 8 {
		return low, keepThenAdd(high, bit-64, suffix)
	}
	return keepThenAdd(low, bit, suffix), suffix >> (64 - bit)
}

// keepThenAdd has the lowest n bits of word, with suffix above them.
func keepThenAdd(word, n, suffix uint64) uint64 { return word&(1<<n-1) | suffix<<n }
