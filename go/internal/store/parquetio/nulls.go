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
	rows := f.Starts[group+1] - f.Starts[group]
	switch {
	case err != nil:
		return err
	case nulls == 0 && states >= 0 && swar.AnyAtLeast(d.states.Small, 1), nulls > 0 && states == NoNulls:
		return ErrStates
	case nulls == 0:
		return nil
	case states == AnyNulls:
		clear(d.states.SetSmall(column.StateEntries, rows))
	default:
		d.valid = column.Resize(d.valid, len(d.defined))
		if column.ValidityBitmap(d.valid, d.states.Small); !bytes.Equal(d.valid, d.defined) {
			return ErrStates
		}
	}
	d.restoreNulls(into, rows)
	return nil
}

// restoreNulls puts the values in their rows, and points the other rows at two new entries.
func (d *Decoder) restoreNulls(v *column.Vector, rows int) {
	if v.Shape != column.Small || v.Values.Len() > column.SmallCodes {
		widen(v)
	}
	missing, states := v.Values.Len(), d.states.Small
	v.Values.AppendNull(column.Missing)
	v.Values.AppendNull(column.NotApplicable)
	if v.Runs = v.Runs[:0]; v.Shape == column.Small {
		words := swar.Words(states)
		for i, x := range words {
			words[i] = uint64(missing)*swar.Ones + x>>1&swar.Ones
		}
		for row := 8 * len(words); row < rows; row++ {
			states[row] = uint8(missing) + states[row]>>1
		}
		swar.Expand(states, v.Small, d.defined)
		v.Small, d.states.Small = states, v.Small
		return
	}
	out, dense, next := column.Resize(d.spare, rows), append(v.Index, 0), uint32(0)
	for row, state := range states {
		valid := -uint32(d.defined[row/8] >> (row % 8) & 1) // all ones or zero, to avoid a branch
		out[row] = dense[next]&valid | (uint32(missing)+uint32(state>>1))&^valid
		next -= valid
	}
	v.Index, d.spare = out, dense
}

// readStates leaves each row's State in d.states.Small.
func (d *Decoder) readStates(f *File, group, col int) error {
	if err := d.Read(f, group, col, NoNulls, &d.states); err != nil {
		return err
	}
	entries := d.states.Values
	table, usual := make([]uint8, entries.Len()), d.states.Shape == column.Small
	for entry := range table {
		state := slices.Index(column.StateNames[:], string(entries.Text(entry)))
		if state < 0 {
			return ErrStates
		}
		table[entry], usual = uint8(state), usual && state == entry
	}
	if !usual {
		states := make([]uint8, d.states.Len())
		column.Lookup(&d.states, table, states)
		d.states.Small = states
	}
	return nil
}

// decodeLevels reads which of a page's rows are defined. It returns how many are, and the rest of the page.
// After a chunk's last page d.defined is its bitmap.
func (d *Decoder) decodeLevels(page file.Page, row, rows int) (valid int, rest []byte, err error) {
	data, size, n := page.Data(), 0, int(page.NumValues())
	if v2, ok := page.(*file.DataPageV2); ok {
		size = int(v2.DefinitionLevelByteLen())
	} else {
		data, size = data[4:], int(binary.LittleEndian.Uint32(data))
	}
	levels, rest := data[:size], data[size:]
	// One bit-packed run, as rxdb writes it, is the bitmap already.
	if bitmap, ok := bytes.CutPrefix(levels, appendPackedHeader(nil, rows)); ok && n == rows && len(bitmap) == (rows+7)/8 {
		d.defined = append(d.defined[:0], bitmap...)
		d.defined[len(bitmap)-1] &= 0xFF >> (-rows & 7)
		return swar.CountBits(d.defined), rest, nil
	}
	if n == rows && bytes.Equal(levels, appendRepeat(nil, 1, rows, 1)) {
		return rows, rest, nil
	}
	d.levels = column.Resize(d.levels, rows)
	_, err = decodeHybrid(d.levels[row:row+n], levels, 1, swar.Unpack, nil)
	if row+n == rows {
		d.defined = swar.Pack(d.defined[:0], d.levels, 1)
	}
	return bytes.Count(d.levels[row:row+n], []byte{1}), rest, err
}
