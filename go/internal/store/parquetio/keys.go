package parquetio

import (
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/parquet"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// splitKeys is split for keys that are not spelled out.
func (s *SplitTexts) splitKeys(keys *recordkey.Column) {
	s.resize(keys.Len())
	s.Suffixes = s.Suffixes[:0]
	var last, first []byte
	for i := range keys.Stretches {
		stretch := &keys.Stretches[i]
		first = stretch.AppendKey(first[:0], 0)
		s.Prefixes[stretch.Rows.Lo], s.Lengths[stretch.Rows.Lo] = s.appendSuffix(last, first)
		s.splitTails(stretch)
		last = stretch.AppendKey(last[:0], len(stretch.Tails)-1)
	}
}

// splitTails does the rows of a stretch after its first. They share at least the head.
func (s *SplitTexts) splitTails(stretch *recordkey.Stretch) {
	const wordSize = 4
	numbers := stretch.Numbers[1:]
	prefixes := s.Prefixes[stretch.Rows.Lo+1:][:len(numbers)]
	lengths := s.Lengths[stretch.Rows.Lo+1:][:len(numbers)]
	at := len(s.Suffixes)
	extend(&s.Suffixes, wordSize*len(numbers))
	suffixes := s.Suffixes
	tails, firstNumber := stretch.Tails, stretch.Numbers[0]
	keySize, tailSize := int32(stretch.KeySize()), int32(stretch.TailSize)
	inTail := uint32(0x01010101) >> (8 * (wordSize - tailSize))
	last := tails[0]
	for row, number := range numbers {
		tail := tails[number-firstNumber]
		shared := sharedBytes(tail^last, inTail)
		added := tailSize - shared
		prefixes[row] = keySize - added
		lengths[row] = added
		binary.LittleEndian.PutUint32(suffixes[at:at+wordSize], tail>>(8*shared&31))
		at += int(added)
		last = tail
	}
	s.Suffixes = suffixes[:at]
}

// sharedBytes counts the low bytes of a difference that are zero, among those in which counted has 1.
// Counting trailing zeros would be several times slower on AMD's processors.
func sharedBytes(difference, counted uint32) int32 {
	belowFirstBit := (difference - 1) &^ difference
	wholeBytes := belowFirstBit >> 7 & counted
	return int32(wholeBytes * 0x01010101 >> 24)
}

// ErrNotSplit is a chunk that is not one page of prefixes and suffixes without nulls. Read may still read it.
var ErrNotSplit = errors.New("it is not stored as prefixes and suffixes")

// ReadSplit reads a column of keys without spelling them. The result is good until the decoder's next use.
func (d *Decoder) ReadSplit(f *File, group, col int) (_ *SplitTexts, err error) {
	defer recoverPanic(&err)
	if err := d.openChunk(f, group, col); err != nil {
		return nil, err
	}
	_, t := f.Column(col)
	if t != column.Text || f.isOptional(col) || !d.pages.Next() {
		return nil, ErrNotSplit
	}
	page := d.pages.Page()
	rows := f.groupRows(group)
	if parquet.Encoding(page.Encoding()) != parquet.Encodings.DeltaByteArray || int(page.NumValues()) != rows {
		return nil, ErrNotSplit
	}
	return &d.text, d.text.decodeSplit(rows, page.Data(), true)
}
