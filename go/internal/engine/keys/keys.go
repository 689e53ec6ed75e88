// Package keys builds a table's columns from an engine's rows: codes, keys and numbers from the parent offsets.
package keys

import (
	"encoding/binary"
	"slices"
	"strconv"

	"rxdb/go/internal/model/column"
)

// lastDigits spells 0000 to 9999, each as the little-endian word of its four characters.
var lastDigits = func() (table [10_000]uint32) {
	for n := range uint32(len(table)) {
		digits := []byte{byte(n / 1000), byte(n / 100 % 10), byte(n / 10 % 10), byte(n % 10)}
		table[n] = binary.LittleEndian.Uint32(digits) + '0'*0x01010101
	}
	return table
}()

// AppendKeys adds the keys of records with these numbers, in the scope with this full code.
// A key is "code:number", or the bare number under the root, whose code is empty.
func AppendKeys(into *column.Values, code []byte, numbers []int64) {
	const (
		block         = 16 // a copy of this fixed size is one instruction
		longestNumber = 11
	)
	var room [64]byte
	prefix := append(room[:0], code...)
	if len(code) > 0 {
		prefix = append(prefix, ':')
	}
	scopeLength := len(prefix)
	at := len(into.Bytes)
	text := slices.Grow(into.Bytes, len(numbers)*(scopeLength+longestNumber)+block)
	text = text[:cap(text)]
	ends := slices.Grow(into.Ends, len(numbers))
	// All but the last four digits seldom change, so they are part of the prefix.
	var highDigits uint64
	for _, number := range numbers {
		n := uint64(uint32(number))
		if n/10_000 != highDigits {
			highDigits = n / 10_000
			prefix = prefix[:scopeLength]
			if highDigits > 0 {
				prefix = strconv.AppendUint(prefix, highDigits, 10)
			}
		}
		if len(prefix) <= block {
			*(*[block]byte)(text[at:]) = [block]byte(prefix[:block])
		} else {
			copy(text[at:], prefix)
		}
		at += len(prefix)
		zeros := leadingZeros(n)
		binary.LittleEndian.PutUint32(text[at:], dropCharacters(lastDigits[n%10_000], zeros))
		at += 4 - zeros
		ends = append(ends, uint32(at))
	}
	into.Bytes = text[:at]
	into.Ends = ends
}

// leadingZeros is how many zeros pad a number to four digits.
func leadingZeros(n uint64) int {
	switch {
	case n >= 1000:
		return 0
	case n >= 100:
		return 1
	case n >= 10:
		return 2
	}
	return 3
}

// dropCharacters removes the first n, up to 3, of a word's characters. The mask spares a check of the shift's size.
func dropCharacters(word uint32, n int) uint32 { return word >> (8 * n & 31) }
