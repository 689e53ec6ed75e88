// Package plain reads a classic database a second time, in the simplest way, so that validation has
// something to compare the fast reader with. The two share the parsed dictionary and no other code.
package plain

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"golang.org/x/text/encoding"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// windowBits bounds what is read from a file at once. A window has fewer than 2^rowBits groups.
const windowBits = 1 << 22

// room is the memory for one count.
type room struct {
	data   []byte
	groups groupSums
}

var rooms = sync.Pool{New: func() any { return new(room) }}

// Column is what the dictionary says of one variable's file.
type Column struct {
	Path    string
	Storage string // BIN, PCK, CHR, INT, LNG or DBL
	Bits    int    // of one value
	Text    encoding.Encoding
}

// Count tallies a variable's values in some rows. A row's place counts from 0 across the spans.
func (c Column) Count(ctx context.Context, v *schema.Variable, spans []column.Span, add func(engine.Tally)) error {
	return c.count(ctx, spans, newTally(c, v, tableSize(c, v, spans), add))
}

func (c Column) count(ctx context.Context, spans []column.Span, t *tally) error {
	file, err := os.Open(c.Path)
	if err != nil {
		return fault.Wrap(fault.DatabaseOpen, err, "cannot count %s", t.variable.FullName())
	}
	defer file.Close()
	if c.Storage == "CHR" {
		t.decoder = c.Text.NewDecoder()
		t.fields = make([]storedField, fieldSlots(c.Bits/8))
	}
	room := rooms.Get().(*room)
	defer rooms.Put(room)
	room.groups = groupSums{}
	t.groups = &room.groups
	place := uint64(0)
	for _, pieces := range windows(spans, max(1, windowBits/c.Bits)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		first := pieces[0].Lo
		t.windowPlace = place
		room.data, err = c.read(file, room.data, first, pieces[len(pieces)-1].Hi-first)
		for i := 0; i < len(pieces) && err == nil; i++ {
			rows := pieces[i].Hi - pieces[i].Lo
			skipped := c.firstByte(pieces[i].Lo) - c.firstByte(first)
			err = c.decode(t, room.data[skipped:], pieces[i].Lo, rows, place)
			place += uint64(rows)
		}
		if err != nil {
			return fault.Wrap(fault.DatabaseOpen, err, "cannot count %s", t.variable.FullName())
		}
		t.splitGroups()
		t.reportSingles()
	}
	if err := t.addCountedFields(); err != nil {
		return fault.Wrap(fault.DatabaseOpen, err, "cannot count %s", t.variable.FullName())
	}
	t.reportTable()
	return ctx.Err()
}

// windows cuts and gathers ascending spans, so that each gathering lies within so many rows.
func windows(spans []column.Span, rows int) (all [][]column.Span) {
	for _, span := range spans {
		for first := span.Lo; first < span.Hi; first += rows {
			piece := column.Span{Lo: first, Hi: min(first+rows, span.Hi)}
			last := len(all) - 1
			if last >= 0 && piece.Hi-all[last][0].Lo <= rows {
				all[last] = append(all[last], piece)
			} else {
				all = append(all, []column.Span{piece})
			}
		}
	}
	return all
}

// firstByte is where a row begins or, for packed values, the word that it begins in.
func (c Column) firstByte(row int) int {
	if c.packed() {
		return row * c.Bits / 32 * 4
	}
	return row * c.Bits / 8
}

func (c Column) packed() bool { return c.Storage == "BIN" || c.Storage == "PCK" }

// read returns the bytes of some rows. Packed values come in the whole words that hold them.
func (c Column) read(file *os.File, buffer []byte, first, rows int) ([]byte, error) {
	start := c.firstByte(first)
	end := ((first+rows)*c.Bits + 7) / 8
	needed := end
	if c.packed() {
		end = (end + 3) / 4 * 4
	}
	size := end - start
	buffer = slices.Grow(buffer[:0], size+sparePadding)[:size+sparePadding]
	n, err := file.ReadAt(buffer[:size], int64(start))
	clear(buffer[n:])
	if c.Storage == "PCK" {
		highBytesFirst(buffer)
	}
	if err == io.EOF && c.Storage == "BIN" && start+n >= needed {
		err = nil // a BIN file need not fill its last word
	}
	return buffer, err
}

func (c Column) decode(t *tally, data []byte, first, rows int, place uint64) error {
	if c.packed() {
		earlierRows := uint(first * c.Bits % 32) // their bits in the first word
		bits := &bitReader{data: data, bit: earlierRows}
		t.addPacked(bits, rows, place)
		return nil
	}
	width := c.Bits / 8
	for row := range uint64(rows) {
		field := data[int(row)*width:][:width]
		switch c.Storage {
		case "INT":
			t.addCode(uint64(binary.LittleEndian.Uint16(field)), oneRowAt(place+row))
		case "LNG":
			t.addCode(uint64(binary.LittleEndian.Uint32(field)), oneRowAt(place+row))
		case "DBL":
			t.addReal(math.Float64frombits(binary.LittleEndian.Uint64(field)), oneRowAt(place+row))
		default:
			if err := t.addField(field, place+row); err != nil {
				return err
			}
		}
	}
	return nil
}
