package statistical

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
)

// pieceBytes of rows are filled a column at a time, and stay in the CPU's cache meanwhile.
const pieceBytes = 256 << 10

// placer puts one field's cells into consecutive rows of stride bytes. out starts at the field's place in the first.
type placer func(out []byte, stride int, read *cells)

// slot is how a field is stored in a row of fixed size.
type slot struct {
	size int
	// A field has placeNumbers or placeText. row counts from 0 in the table.
	placeNumbers placer
	placeText    func(out []byte, text string, row int64)
}

// fixedRows formats rows in which each field has a slot.
type fixedRows struct {
	fields []*field
	slots  []slot
	size   int
	// filler is the byte that a row starts out with.
	filler byte
}

func (r *fixedRows) add(c *field, s slot) {
	r.fields = append(r.fields, c)
	r.slots = append(r.slots, s)
	r.size += s.size
}

func (r *fixedRows) rowsPerPiece() int { return max(1, pieceBytes/r.size) }

var spareCells = sync.Pool{New: func() any { return &cells{} }}

func (r *fixedRows) formatter(batch arrow.RecordBatch, before int64) output.Formatter {
	return func(out []byte, rows column.Span) ([]byte, error) {
		read := spareCells.Get().(*cells)
		defer spareCells.Put(read)
		out = column.Resize(out, rows.Len()*r.size)
		column.Fill(out, r.filler)
		at := 0
		for i, c := range r.fields {
			s := r.slots[i]
			if s.placeNumbers != nil {
				c.read(batch, rows, read)
				s.placeNumbers(out[at:], r.size, read)
			} else {
				text := c.texts(batch)
				for row := rows.Lo; row < rows.Hi; row++ {
					place := at + (row-rows.Lo)*r.size
					s.placeText(out[place:place+s.size], text(row), before+int64(row))
				}
			}
			at += s.size
		}
		return out, nil
	}
}

func copyText(out []byte, text string, _ int64) { copy(out, text) }

// chosen is a cell's value if it has one, and otherwise what its mark stands for. It has no branch to mispredict.
func chosen[T ~uint8 | ~uint16 | ~uint32 | ~uint64](value T, mark uint8, nulls *[256]T) T {
	null := nulls[mark]
	if mark != hasValue {
		value = null
	}
	return value
}

// record builds the parts of a file that describe its rows.
type record struct {
	bytes []byte
	order binary.AppendByteOrder
}

func (r *record) text(text string) { r.bytes = append(r.bytes, text...) }

// padded adds text, cut or filled to a size.
func (r *record) padded(text string, size int, filler byte) {
	text = cut(text, size)
	r.text(text)
	r.bytes = append(r.bytes, bytes.Repeat([]byte{filler}, size-len(text))...)
}

func (r *record) int16s(numbers ...int) {
	for _, number := range numbers {
		r.bytes = r.order.AppendUint16(r.bytes, uint16(number))
	}
}

func (r *record) int32s(numbers ...int) {
	for _, number := range numbers {
		r.bytes = r.order.AppendUint32(r.bytes, uint32(number))
	}
}

func (r *record) int64(number int64) { r.bytes = r.order.AppendUint64(r.bytes, uint64(number)) }

func (r *record) doubles(numbers ...float64) {
	for _, number := range numbers {
		r.bytes = r.order.AppendUint64(r.bytes, math.Float64bits(number))
	}
}

// counted adds text after its length.
func (r *record) counted(text string) {
	r.int32s(len(text))
	r.text(text)
}

// letter names the special missing value that a place among a field's specials gets in Stata and SAS.
func letter(k int) byte { return 'a' + byte(k) }

const letters = 26

func (f *file) requireLetters() error {
	for _, c := range f.fields {
		if c.kind != texts && len(c.specials) > letters {
			return fault.New(fault.Usage, "%s has more missing codes than %s's %d", c.column, f.program, letters)
		}
	}
	return nil
}
