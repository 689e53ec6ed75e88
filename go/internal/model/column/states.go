package column

import "rxdb/go/internal/base/swar"

// StateEntries is the dictionary of every state column: an entry's number is its State.
var StateEntries = func() *Values {
	entries := &Values{Type: Text}
	for _, name := range StateNames {
		entries.AppendText([]byte(name))
	}
	return entries
}()

// SmallCodes is how many values a Small vector has room for, beside the two kinds of null.
const SmallCodes = 254

// SmallEntries is the integers below SmallCodes, which most census variables keep to, and then the two nulls.
var SmallEntries = func() *Values {
	entries := &Values{Type: Int64}
	for code := range int64(SmallCodes) {
		entries.Ints = append(entries.Ints, code)
	}
	entries.AppendNull(Missing)
	entries.AppendNull(NotApplicable)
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
func ValidityBitmap(bitmap, states []uint8) { swar.EqualBits(bitmap, states, uint8(Valid)) }
