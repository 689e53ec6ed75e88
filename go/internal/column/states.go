package column

import "encoding/binary"

// StateEntries is the dictionary of every state column: an entry's number is its State.
var StateEntries = func() *Values {
	entries := &Values{Type: Text}
	for _, name := range StateNames {
		entries.AppendText([]byte(name))
	}
	return entries
}()

// RowStates returns each row's State, in buffer's memory if it fits.
func (v *Vector) RowStates(buffer []uint8) []uint8 {
	buffer = Resize(buffer, v.Len())
	if len(v.Values.States) == 0 {
		clear(buffer)
		return buffer
	}
	table := make([]uint8, v.Values.Len())
	for entry, state := range v.Values.States {
		table[entry] = uint8(state)
	}
	Lookup(v, table, buffer)
	return buffer
}

// ValidityBitmap sets a bit, lowest first, for each state that is Valid. Arrow and Parquet share this form.
func ValidityBitmap(bitmap, states []uint8) {
	const lowBits = 0x0101010101010101
	for len(states) >= 8 {
		x := binary.LittleEndian.Uint64(states)
		bitmap[0] = uint8(^(x | x>>1) & lowBits * 0x0102040810204080 >> 56)
		bitmap, states = bitmap[1:], states[8:]
	}
	if len(states) > 0 {
		bitmap[0] = 0
		for i, state := range states {
			if state == uint8(Valid) {
				bitmap[0] |= 1 << i
			}
		}
	}
}
