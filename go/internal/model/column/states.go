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

// nullEntry is the entry of a Small vector for one kind of null.
type nullEntry struct {
	repeated uint64 // in every byte
	state    uint64 // 0 where there is no such entry, so that a match adds nothing
}

// nullEntries finds a Small vector's entries for the two kinds of null. It fails if a kind has several.
func (v *Vector) nullEntries() (entries [3]nullEntry, ok bool) {
	if v.Shape != Small {
		return entries, false
	}
	for entry, state := range v.Values.States {
		if entries[state].state != 0 {
			return entries, false
		}
		entries[state] = nullEntry{repeated: uint64(entry) * swar.Ones, state: uint64(state)}
	}
	return entries, true
}

// statesOf has the entry's state in each byte where a word of indexes has the entry, and 0 elsewhere.
func (n nullEntry) statesOf(indexes uint64) uint64 { return swar.Equal(indexes, n.repeated) * n.state }

// RowStates returns each row's State, in buffer's memory if it fits.
func (v *Vector) RowStates(buffer []uint8) []uint8 {
	buffer = Resize(buffer, v.Len())
	if len(v.Values.States) == 0 {
		clear(buffer)
		return buffer
	}
	if entries, ok := v.nullEntries(); ok {
		missing, notApplicable := entries[Missing], entries[NotApplicable]
		out := swar.Words(buffer)
		for i, x := range swar.Words(v.Small)[:len(out)] {
			out[i] = missing.statesOf(x) + notApplicable.statesOf(x)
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
		whole[i] = validBits(x)
	}
	if rest := len(states) % 8; rest > 0 {
		x := swar.Load(states, 8*len(words))
		bitmap[len(words)] = validBits(x) & (1<<rest - 1)
	}
}

// validBits has a bit for each of eight states, set where it is Valid.
func validBits(states uint64) uint8 {
	isNull := (states | states>>1) & swar.Ones
	return ^swar.Bits(isNull)
}
