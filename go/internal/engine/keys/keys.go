package keys

import (
	"encoding/binary"
	"slices"
	"strconv"

	"rxdb/go/internal/model/column"
)

// lastDigits spells 0000 to 9999.
var lastDigits = func() (table [10_000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24 | 0x30303030
	}
	return table
}()

// AppendKeys adds the keys of records with these numbers, in the scope with this full code. The root's is empty.
func AppendKeys(into *column.Values, code []byte, numbers []int64) {
	const block = 16
	var room [64]byte
	prefix := append(room[:0], code...)
	if len(code) > 0 {
		prefix = append(prefix, ':')
	}
	at, scopeLength, high := len(into.Bytes), len(prefix), uint64(0)
	text := slices.Grow(into.Bytes, len(numbers)*(scopeLength+11)+block)
	text, ends := text[:cap(text)], slices.Grow(into.Ends, len(numbers))
	for _, number := range numbers {
		// All but the last four digits seldom change, so they are part of the prefix.
		n := uint64(uint32(number))
		if n/10_000 != high {
			if high, prefix = n/10_000, prefix[:scopeLength]; high > 0 {
				prefix = strconv.AppendUint(prefix, high, 10)
			}
		}
		if len(prefix) <= block {
			*(*[block]byte)(text[at:]) = [block]byte(prefix[:block])
		} else {
			copy(text[at:], prefix)
		}
		zeros := 0
		if n < 1000 {
			if zeros = 1; n < 10 {
				zeros = 3
			} else if n < 100 {
				zeros = 2
			}
		}
		at += len(prefix)
		binary.LittleEndian.PutUint32(text[at:], lastDigits[n%10_000]>>(8*zeros&31))
		at += 4 - zeros
		ends = append(ends, uint32(at))
	}
	into.Bytes, into.Ends = text[:at], ends
}
