package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// ErrStates is a readable column whose nulls are not the ones that it should have.
var ErrStates = errors.New("its nulls disagree with its states")

// Values for the states argument of Read, besides a column's position.
const (
	// NoNulls says that the column may hold none.
	NoNulls = -1
	// AnyNulls reports every null as missing, which spares reading the state column.
	AnyNulls = -2
)

// Read fills into with one column of a row group. states is the position of its state column.
func (d *Decoder) Read(f *File, group, col, states int, into *column.Vector) error {
	if states >= 0 {
		if err := d.readStates(f, group, states); err != nil {
			return err
		}
	}
	nulls, err := d.readDense(f, group, col, into)
	if err != nil {
		return err
	}
	if !d.nullsAgree(nulls, states) {
		return ErrStates
	}
	if nulls == 0 {
		return nil
	}
	if states == AnyNulls {
		column.Fill(d.states.SetSmall(column.StateEntries, f.groupRows(group)), uint8(column.Missing))
	}
	d.restoreNulls(into)
	return nil
}

// nullsAgree reports whether the chunk just read has the nulls that its states call for.
func (d *Decoder) nullsAgree(nulls, states int) bool {
	switch {
	case states == AnyNulls:
		return true
	case states == NoNulls:
		return nulls == 0
	case nulls == 0:
		return !swar.AnyAtLeast(d.states.Small, int(column.Missing))
	}
	d.valid = column.Resize(d.valid, len(d.defined))
	column.ValidityBitmap(d.valid, d.states.Small)
	return bytes.Equal(d.valid, d.defined)
}

// restoreNulls puts the values in their rows, and points the other rows at two new entries.
func (d *Decoder) restoreNulls(v *column.Vector) {
	if v.Shape != column.Small || v.Values.Len() > column.SmallCodes {
		widen(v)
	}
	missing := v.Values.Len()
	v.Values.AppendNull(column.Missing)
	v.Values.AppendNull(column.NotApplicable)
	v.Runs = v.Runs[:0]
	if v.Shape == column.Small {
		nullEntries := []uint8{column.Missing: uint8(missing), column.NotApplicable: uint8(missing + 1)}
		swar.Translate(d.states.Small, d.states.Small, nullEntries)
		swar.Expand(d.states.Small, v.Small, d.defined)
		v.Small, d.states.Small = d.states.Small, v.Small
		return
	}
	dense := append(v.Index, 0)
	v.Index = column.Resize(d.spare, len(d.states.Small))
	expandIndex(v.Index, dense, d.defined, d.states.Small, uint32(missing))
	d.spare = dense
}

// expandIndex gives each defined row the next of dense, and each other row the null entry for its state.
// To avoid a branch it reads both for every row, so dense has one element to spare.
func expandIndex(out, dense []uint32, defined, states []uint8, missing uint32) {
	next := uint32(0)
	out = out[:len(states)]
	var bits uint32
	for row, state := range states {
		if row%8 == 0 {
			bits = uint32(defined[row/8])
		}
		entry, ifDefined := missing+uint32(state>>1), dense[next]
		if bits&1 != 0 {
			entry = ifDefined
		}
		out[row] = entry
		next += bits & 1
		bits >>= 1
	}
}

// readStates leaves each row's State in d.states.Small.
func (d *Decoder) readStates(f *File, group, col int) error {
	if err := d.Read(f, group, col, NoNulls, &d.states); err != nil {
		return err
	}
	entries := d.states.Values
	table := make([]uint8, entries.Len())
	entriesAreStates := d.states.Shape == column.Small // as rxdb writes them
	for entry := range table {
		state := slices.Index(column.StateNames[:], string(entries.Text(entry)))
		if state < 0 {
			return ErrStates
		}
		table[entry] = uint8(state)
		entriesAreStates = entriesAreStates && state == entry
	}
	if !entriesAreStates {
		states := make([]uint8, d.states.Len())
		column.Lookup(&d.states, table, states)
		d.states.Small = states
	}
	return nil
}

// decodeLevels reads which of a page's rows are defined. It returns how many are, and the rest of the page.
// After a chunk's last page d.defined is its bitmap.
func (d *Decoder) decodeLevels(page file.Page, row, rows int) (valid int, rest []byte, err error) {
	levels, rest := cutLevels(page)
	n := int(page.NumValues())
	if n == rows {
		// One bit-packed run, as rxdb writes it, is the bitmap already.
		bitmap, isPacked := bytes.CutPrefix(levels, appendPackedHeader(nil, rows))
		if isPacked && len(bitmap) == bytesFor(rows) {
			d.defined = append(d.defined[:0], bitmap...)
			padding := 8*len(bitmap) - rows
			d.defined[len(bitmap)-1] &= 0xFF >> padding
			return swar.CountBits(d.defined), rest, nil
		}
		allDefined := appendRepeat(nil, 1, rows, 1)
		if bytes.Equal(levels, allDefined) {
			return rows, rest, nil
		}
	}
	d.levels = column.Resize(d.levels, rows)
	ofPage := d.levels[row : row+n]
	_, err = decodeHybrid(ofPage, levels, 1, swar.Unpack, nil)
	if row+n == rows {
		d.defined = swar.Pack(d.defined[:0], d.levels, 1)
	}
	return bytes.Count(ofPage, []byte{1}), rest, err
}

// cutLevels parts a page's definition levels from its values.
func cutLevels(page file.Page) (levels, values []byte) {
	data := page.Data()
	if v2, ok := page.(*file.DataPageV2); ok {
		size := int(v2.DefinitionLevelByteLen())
		return data[:size], data[size:]
	}
	afterSize := data[4:]
	size := int(binary.LittleEndian.Uint32(data))
	return afterSize[:size], afterSize[size:]
}
