package parquetio

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// splitKeys is split for keys that are not spelled out.
func (d *SplitTexts) splitKeys(keys *recordkey.Column) {
	d.resize(keys.Len())
	d.Suffixes = d.Suffixes[:0]
	var last, first []byte
	for i := range keys.Stretches {
		s := &keys.Stretches[i]
		first = s.AppendKey(first[:0], 0)
		d.Prefixes[s.Rows.Lo], d.Lengths[s.Rows.Lo] = d.appendSuffix(last, first)
		d.splitTails(s)
		last = s.AppendKey(last[:0], len(s.Tails)-1)
	}
}

// splitTails does the rows of a stretch after its first. They share at least the head.
func (d *SplitTexts) splitTails(s *recordkey.Stretch) {
	const wordSize = 4
	numbers := s.Numbers[1:]
	prefixes := d.Prefixes[s.Rows.Lo+1:][:len(numbers)]
	lengths := d.Lengths[s.Rows.Lo+1:][:len(numbers)]
	at := len(d.Suffixes)
	extend(&d.Suffixes, wordSize*len(numbers))
	suffixes := d.Suffixes
	tails, firstNumber := s.Tails, s.Numbers[0]
	headSize, tailSize := int32(len(s.Head)), int32(s.TailSize)
	pastTail := uint64(1) << (8 * tailSize)
	last := uint64(tails[0])
	for row, number := range numbers {
		tail := uint64(tails[number-firstNumber])
		sharedBits := bits.TrailingZeros64(tail^last|pastTail) & 0x38
		shared := int32(sharedBits >> 3)
		prefixes[row] = headSize + shared
		lengths[row] = tailSize - shared
		binary.LittleEndian.PutUint32(suffixes[at:at+wordSize], uint32(tail>>sharedBits))
		at += int(tailSize - shared)
		last = tail
	}
	d.Suffixes = suffixes[:at]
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
