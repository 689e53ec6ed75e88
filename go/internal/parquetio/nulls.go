package parquetio

import (
	"encoding/binary"
	"errors"
	"slices"

	"rxdb/go/internal/column"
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
	switch {
	case err != nil:
		return err
	case nulls == 0 && states >= 0 && anyAtLeast(d.states.Small, 1), nulls > 0 && states == NoNulls:
		return ErrStates
	case nulls == 0:
		return nil
	case states == AnyNulls:
		flip(d.states.SetSmall(column.StateEntries, len(d.defined)), d.defined)
	case !agree(d.states.Small, d.defined):
		return ErrStates
	}
	if into.Shape != column.Small || into.Values.Len() > maxSmallDictionary {
		widen(into)
	}
	lastValid := into.Values.Len() - 1
	into.Values.AppendNull(column.Missing)
	into.Values.AppendNull(column.NotApplicable)
	if into.Shape == column.Small {
		into.Small, d.spare.Small = spread(d.spare.Small, into.Small, d.states.Small, lastValid), into.Small
	} else {
		into.Index, d.spare.Index = spread(d.spare.Index, into.Index, d.states.Small, lastValid), into.Index
	}
	return nil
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

const lowBits = 0x0101010101010101

func flip(states, defined []uint8) {
	for ; len(defined) >= 8; states, defined = states[8:], defined[8:] {
		binary.LittleEndian.PutUint64(states, binary.LittleEndian.Uint64(defined)^lowBits)
	}
	for i := range defined {
		states[i] = defined[i] ^ 1
	}
}

// agree reports whether exactly the defined rows are valid.
func agree(states, defined []uint8) bool {
	same := uint64(lowBits)
	for ; len(defined) >= 8; states, defined = states[8:], defined[8:] {
		x := binary.LittleEndian.Uint64(states)
		same &= (x | x>>1) ^ binary.LittleEndian.Uint64(defined)
	}
	return same == lowBits && slices.EqualFunc(states, defined, func(state, d uint8) bool { return (state == 0) == (d == 1) })
}

// spread puts the indexes of the valid rows in their places, and points the others at the null entries.
func spread[T uint8 | uint32](buffer, dense []T, states []uint8, lastValid int) []T {
	out, next := column.Resize(buffer, len(states)), 0
	dense = append(dense, 0) // trailing nulls look at it
	for row, state := range states {
		valid := (int(state) - 1) >> 8 // all ones or zero, to avoid a branch
		out[row] = T(int(dense[next])&valid | (lastValid+int(state))&^valid)
		next -= valid
	}
	return out
}
