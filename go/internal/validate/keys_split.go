package validate

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"sync"

	"rxdb/go/internal/store/parquetio"
)

// splitReader compares keys that are stored as prefixes and suffixes with their numbers, without spelling each.
type splitReader struct {
	parquetio.SplitTexts
	row, at   int // the next text, and where its suffix starts
	last, due []byte
}

// A number's last four digits are compared as one word. endings is how many such words there are.
const (
	endingDigits = 4
	endings      = 10_000
)

// nextAre reports whether the next texts are start followed by each of numbers, which must never fall.
func (s *splitReader) nextAre(start []byte, numbers []int64) bool {
	if numbers[0] < 0 || !neverFalls(numbers) {
		return false
	}
	for len(numbers) > 0 {
		digits, alike := sameButForEnding(numbers)
		if !s.nextIs(start, numbers[0]) || !s.endingsFollow(numbers[:alike], digits) {
			return false
		}
		s.last = strconv.AppendInt(append(s.last[:0], start...), numbers[alike-1], 10)
		numbers = numbers[alike:]
	}
	return true
}

// sameButForEnding counts the first numbers, as far as they have one length and differ in their last digits only.
func sameButForEnding(numbers []int64) (digits, count int) {
	first := numbers[0]
	digits, power := 1, int64(10)
	for power <= first && digits < endingDigits {
		digits++
		power *= 10
	}
	count, _ = slices.BinarySearch(numbers, first-first%power+power)
	return digits, max(1, count)
}

// nextIs spells one text, and leaves what it should be in s.due.
func (s *splitReader) nextIs(start []byte, number int64) bool {
	s.due = strconv.AppendInt(append(s.due[:0], start...), number, 10)
	kept, added := int(s.Prefixes[s.row]), int(s.Lengths[s.row])
	suffixes := s.Suffixes[s.at:]
	if kept < 0 || kept > len(s.last) || added < 0 || added > len(suffixes) {
		return false
	}
	s.row++
	s.at += added
	return bytes.Equal(append(s.last[:kept], suffixes[:added]...), s.due)
}

// endingsFollow reports whether the next texts turn the ending of each number into that of the next, and change
// no more than so many digits. The first number is that of s.due. Like kernels.go, it gathers differences with "or".
func (s *splitReader) endingsFollow(numbers []int64, digits int) bool {
	spelled := endingWords()
	base := numbers[0] - numbers[0]%endings
	last := spelled[numbers[0]-base]
	numbers = numbers[1:]
	prefixes, lengths := s.Prefixes[s.row:][:len(numbers)], s.Lengths[s.row:][:len(numbers)]
	suffixes, at, size := s.Suffixes, s.at, uint32(len(s.due))
	var wrong uint32
	for i, number := range numbers {
		added := uint32(lengths[i])
		at += int(added)
		if added > uint32(digits) || at > len(suffixes) {
			return false
		}
		due := spelled[number-base]
		changed := lastBytes[added%8]
		found := last&^changed | wordBefore(suffixes, at)&changed
		wrong |= found ^ due
		wrong |= (uint32(prefixes[i]) + added) ^ size
		last = due
	}
	s.row += len(numbers)
	s.at = at
	return wrong == 0
}

// wordBefore is the four bytes that end at a position, with zeros for any before the start.
func wordBefore(data []byte, end int) (word uint32) {
	if end >= endingDigits {
		return binary.LittleEndian.Uint32(data[end-endingDigits : end])
	}
	for _, b := range data[:end] {
		word = word>>8 | uint32(b)<<24
	}
	return word
}

// lastBytes masks the last 0 to 4 bytes of a little-endian word. Its length spares a bounds check.
var lastBytes = [8]uint32{0, 0xFF000000, 0xFFFF0000, 0xFFFFFF00, 0xFFFFFFFF}

// endingWords spells 0000 to 9999, each as a little-endian word of its characters.
var endingWords = sync.OnceValue(func() *[endings]uint32 {
	words := new([endings]uint32)
	var buffer [1 + endingDigits]byte
	for n := range words {
		withLeadingOne := strconv.AppendInt(buffer[:0], int64(endings+n), 10)
		words[n] = binary.LittleEndian.Uint32(withLeadingOne[1:])
	}
	return words
})
