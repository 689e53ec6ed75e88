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

// nullEntries returns the entries of a Small vector for each kind of null, repeated in every byte.
// A kind that has none takes the other's. It fails unless there are one or two, of different kinds.
func (v *Vector) nullEntries() (missing, notApplicable uint64, found [3]uint64, ok bool) {
	if v.Shape != Small {
		return 0, 0, found, false
	}
	var entries [3]uint64
	for entry, state := range v.Values.States {
		entries[state], found[state] = uint64(entry)*swar.Ones, found[state]+1
	}
	for _, state := range []State{Missing, NotApplicable} {
		if found[state] == 0 {
			entries[state] = entries[Missing+NotApplicable-state]
		}
	}
	return entries[Missing], entries[NotApplicable], found, max(found[Missing], found[NotApplicable]) == 1
}

// RowStates returns each row's State, in buffer's memory if it fits.
func (v *Vector) RowStates(buffer []uint8) []uint8 {
	buffer = Resize(buffer, v.Len())
	if len(v.Values.States) == 0 {
		clear(buffer)
		return buffer
	}
	if missing, notApplicable, found, ok := v.nullEntries(); ok {
		out, one, two := swar.Words(buffer), found[Missing], 2*found[NotApplicable]
		for i, x := range swar.Words(v.Small)[:len(out)] {
			out[i] = swar.Equal(x, missing)*one + swar.Equal(x, notApplicable)*two
		}
		for row := 8 * len(out); row < len(buffer); row++ {
			buffer[row] = uint8(v.Values.State(v.Entry(row)))
		}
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
	words := swar.Words(states)
	whole := bitmap[:len(words)]
	for i, x := range words {
		whole[i] = ^swar.Bits((x | x>>1) & swar.Ones)
	}
	if rest := len(states) % 8; rest > 0 {
		x := swar.Load(states, 8*len(words))
		bitmap[len(words)] = ^swar.Bits((x|x>>1)&swar.Ones) & (1<<rest - 1)
	}
}
