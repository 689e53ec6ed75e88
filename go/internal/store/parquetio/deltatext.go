package parquetio

import (
	"encoding/binary"
	"slices"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// SplitTexts is texts as DELTA_BYTE_ARRAY has them: each is some of the one before, and then a suffix.
type SplitTexts struct {
	Prefixes, Lengths []int32 // the bytes that each text keeps, and those that it adds
	Suffixes          []byte  // end to end
}

// append writes what was split. cuts are where the page's sections meet.
func (s *SplitTexts) append(dst []byte) (page []byte, cuts []int) {
	dst = appendDelta(dst, s.Prefixes)
	cuts = append(cuts, len(dst))
	dst = appendDelta(dst, s.Lengths)
	cuts = append(cuts, len(dst))
	return append(dst, s.Suffixes...), cuts
}

func (s *SplitTexts) resize(rows int) {
	s.Prefixes = column.Resize(s.Prefixes, rows)
	s.Lengths = column.Resize(s.Lengths, rows)
}

// split works out each row's prefix and suffix.
func (s *SplitTexts) split(v *column.Vector) {
	s.resize(v.Len())
	s.Suffixes = s.Suffixes[:0]
	var last []byte
	for row := range v.Len() {
		text := v.Values.Text(v.Entry(row))
		s.Prefixes[row], s.Lengths[row] = s.appendSuffix(last, text)
		last = text
	}
}

// appendSuffix stores what a text does not share with the last one.
func (s *SplitTexts) appendSuffix(last, text []byte) (prefix, length int32) {
	shared := 0
	for shared < min(len(last), len(text)) && last[shared] == text[shared] {
		shared++
	}
	s.Suffixes = append(s.Suffixes, text[shared:]...)
	return int32(shared), int32(len(text) - shared)
}

// appendLowBytes appends the first n bytes of a word.
func appendLowBytes(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+n]
}

// decodeSplit reads n texts. Without shared prefixes the page is DELTA_LENGTH_BYTE_ARRAY.
func (s *SplitTexts) decodeSplit(n int, data []byte, sharedPrefixes bool) (err error) {
	s.resize(n)
	if !sharedPrefixes {
		clear(s.Prefixes)
	} else if data, err = decodeDelta(s.Prefixes, data); err != nil {
		return err
	}
	s.Suffixes, err = decodeDelta(s.Lengths, data)
	return err
}

// decode appends n rows to an Indexed vector, with an entry for each text that differs from the one before.
func (s *SplitTexts) decode(into *column.Vector, n int, data []byte, sharedPrefixes bool) error {
	if err := s.decodeSplit(n, data, sharedPrefixes); err != nil {
		return err
	}
	index := extend(&into.Index, n)
	starts := column.Resize(into.Runs, n+1)
	runs := s.findRuns(index, starts, into.Values.Len())
	starts[runs] = uint32(n)
	if starts[0] != 0 {
		return errPage
	}
	err := s.spell(into.Values, starts[:runs])
	copy(starts, starts[1:runs+1]) // each run ends where the next starts
	into.Runs = starts[:runs]
	return err
}

// findRuns lists in starts the rows whose text is not a repeat, and returns how many there are.
// It gives each run an entry in index, counting from firstEntry. It has no branch to mispredict.
func (s *SplitTexts) findRuns(index, starts []uint32, firstEntry int) (runs int) {
	lengths := s.Lengths[:len(index)]
	entryBefore := firstEntry - 1
	lastSize := int32(-1)
	for row, prefix := range s.Prefixes[:len(index)] {
		added, dropped := lengths[row], lastSize-prefix
		starts[runs] = uint32(row) // a repeat's is overwritten
		runs += oneUnlessZero(added | dropped)
		index[row] = uint32(entryBefore + runs)
		lastSize = prefix + added
	}
	return runs
}

func oneUnlessZero(x int32) int { return int(uint32(x|-x) >> 31) }

// spell adds the texts of some rows. Keys are short, so it moves whole words where a copy would cost more.
func (s *SplitTexts) spell(into *column.Values, rows []uint32) error {
	suffixes := s.Suffixes
	text := into.Bytes
	ends := extend(&into.Ends, len(rows))
	prefixes, lengths := s.Prefixes, s.Lengths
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
