// Package recordkey handles the keys of records without spelling each one. A key is "code:number",
// or the bare number under the root, whose code is empty. Neighbouring keys differ in their last digits only.
package recordkey

import (
	"encoding/binary"
	"slices"
	"strconv"

	"rxdb/go/internal/model/column"
)

// tailDigits is the most digits that vary within a Stretch, and tailNumbers the numbers that they can show.
const (
	tailDigits  = 4
	tailNumbers = 10_000
)

// bareTails spells each number as a little-endian word of its characters. paddedTails has zeros before it.
var bareTails, paddedTails = func() (bare, padded [tailNumbers]uint32) {
	for n := range uint32(tailNumbers) {
		digits := []byte{byte(n / 1000), byte(n / 100 % 10), byte(n / 10 % 10), byte(n % 10)}
		padded[n] = binary.LittleEndian.Uint32(digits) + '0'*0x01010101
		size, _ := digitsOf(int64(n))
		bare[n] = padded[n] >> (8 * (tailDigits - size))
	}
	return bare, padded
}()

// digitsOf gives the length of a number below tailNumbers, and the first number that is longer.
func digitsOf(n int64) (digits int, longer int64) {
	for digits, longer = 1, 10; n >= longer; digits++ {
		longer *= 10
	}
	return digits, longer
}

// Column is the keys of some consecutive rows.
type Column struct {
	Stretches []Stretch
	heads     []byte
	// Room for one stretch:
	text   []byte
	hashes []uint64
}

// Stretch is rows whose keys are one head, followed by tails of one size.
type Stretch struct {
	Head     []byte
	TailSize int
	Rows     column.Span
	// Numbers has each row's number, and Tails the tail of every number from the first of those to the last.
	Numbers []int64
	Tails   []uint32
}

// Reset empties the column and keeps its memory. It makes room for about so many scopes.
func (c *Column) Reset(scopes int) {
	c.Stretches = slices.Grow(c.Stretches[:0], 2*scopes)
	c.heads = c.heads[:0]
}

// Len is the number of rows.
func (c *Column) Len() int {
	if len(c.Stretches) == 0 {
		return 0
	}
	return c.Stretches[len(c.Stretches)-1].Rows.Hi
}

// Append adds rows of the scope with this full code. It keeps numbers, which are not negative and never fall.
func (c *Column) Append(code []byte, numbers []int64) {
	for len(numbers) > 0 {
		high, low := numbers[0]/tailNumbers, numbers[0]%tailNumbers
		size, end := digitsOf(low)
		tails := bareTails[low:]
		if high > 0 {
			size, end = tailDigits, (high+1)*tailNumbers
			tails = paddedTails[low:]
		}
		rows := len(numbers)
		if numbers[rows-1] >= end {
			rows, _ = slices.BinarySearch(numbers, end)
		}
		c.Stretches = append(c.Stretches, Stretch{
			Head:     c.newHead(code, high),
			TailSize: size,
			Rows:     column.Span{Lo: c.Len(), Hi: c.Len() + rows},
			Numbers:  numbers[:rows],
			Tails:    tails[:numbers[rows-1]-numbers[0]+1],
		})
		numbers = numbers[rows:]
	}
}

func (c *Column) newHead(code []byte, highDigits int64) []byte {
	start := len(c.heads)
	if len(code) > 0 {
		c.heads = append(c.heads, code...)
		c.heads = append(c.heads, ':')
	}
	if highDigits > 0 {
		c.heads = strconv.AppendInt(c.heads, highDigits, 10)
	}
	return c.heads[start:]
}

// Format spells one key. It is the definition, which the rest of this package only hastens.
func Format(code string, number int64) string {
	if code == "" {
		return strconv.FormatInt(number, 10)
	}
	return code + ":" + strconv.FormatInt(number, 10)
}
