package validate

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"sync"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/parquetio"
)

// checkSpelling reads each column of keys, and checks that every key is its scope's code and its number.
// It spells them in its own way, and not as the writer does.
func (r *run) checkSpelling(g *rowGroup) error {
	for e := g.entity(); e.IsRecord(); e = e.Parent {
		col := g.file.Find(layout.Key, e)
		into := &g.generated[col]
		if g.passSplitKeys(col, e) {
			into.found = foundColumn{keys: &into.keys}
			continue
		}
		if err := g.file.ReadGroup(&g.decoder, g.index, col, false, &into.vector); err != nil {
			return err
		}
		into.found = foundColumn{vector: &into.vector}
		r.compareKeys(g, e, &into.vector)
	}
	return nil
}

// keyStart is what comes before the number in the keys of a scope, in buffer's memory if it fits.
func keyStart(buffer []byte, code string) []byte {
	start := append(buffer[:0], code...)
	if code != "" {
		start = append(start, ':')
	}
	return start
}

func (r *run) compareKeys(g *rowGroup, e *schema.Entity, stored *column.Vector) {
	c := checkParents
	if e == g.entity() {
		c = checkKeys
	}
	seq := g.numbersOf(layout.Seq, e)
	for area, rows := range g.eachArea {
		due := keyStart(nil, area.codeAt(depthOf(e.Scope())))
		start := len(due)
		for row := rows.Lo; row < rows.Hi; row++ {
			due = strconv.AppendInt(due[:start], seq[row], 10)
			key := stored.Values.Text(stored.Entry(row))
			if !bytes.Equal(key, due) {
				const format = "row %d has the %s key %q, but its area and number give %q"
				r.failAt(c, g.file.Path, format, g.rowNumber(row), e.Name, key, due)
			}
		}
	}
}

// passSplitKeys is a quick way to pass keys that are stored as rxdb stores them, as prefixes and suffixes.
// Where it says no, they are spelled and compared row by row. Where it says yes, it has listed them for hashing.
func (g *rowGroup) passSplitKeys(col int, e *schema.Entity) bool {
	stored, err := g.file.ReadSplit(&g.decoder, g.index, col)
	if err != nil {
		return false
	}
	keys := &g.generated[col].keys
	keys.Reset(len(g.areas))
	reader := splitReader{SplitTexts: *stored}
	seq := g.numbersOf(layout.Seq, e)
	depth := depthOf(e.Scope())
	var start []byte
	for area, rows := range g.eachArea {
		code := area.codeAt(depth)
		start = keyStart(start, code)
		if !reader.nextAre(start, seq[rows.Lo:rows.Hi]) {
			return false
		}
		keys.Append(start[:len(code)], seq[rows.Lo:rows.Hi])
	}
	return true
}

// splitReader is the texts that are still to be compared.
type splitReader struct {
	parquetio.SplitTexts
	last, due []byte
}

// wordNumbers is how many numbers have at most eight digits, which fit a word.
const wordNumbers = 100_000_000

// nextAre reports whether the next texts are start followed by each of numbers, which must never fall.
func (s *splitReader) nextAre(start []byte, numbers []int64) bool {
	first, last := numbers[0], numbers[len(numbers)-1]
	if first < 0 || last >= wordNumbers || !neverFalls(numbers) {
		return false
	}
	s.due = strconv.AppendInt(append(s.due[:0], start...), first, 10)
	kept, added := int(s.Prefixes[0]), int(s.Lengths[0])
	if kept < 0 || kept > len(s.last) || added < 0 || added > len(s.Suffixes) {
		return false
	}
	if !bytes.Equal(append(s.last[:kept], s.Suffixes[:added]...), s.due) {
		return false
	}
	s.skip(1, added)
	added, ok := digitsFollow(&s.SplitTexts, int32(len(start)), numbers)
	if !ok || added > len(s.Suffixes) {
		return false
	}
	s.skip(len(numbers)-1, added)
	s.last = strconv.AppendInt(append(s.last[:0], start...), last, 10)
	return true
}

func (s *splitReader) skip(texts, suffixBytes int) {
	s.Prefixes = s.Prefixes[texts:]
	s.Lengths = s.Lengths[texts:]
	s.Suffixes = s.Suffixes[suffixBytes:]
}

// digitsFollow reports whether texts turn the digits of each number into those of the next, and leave the bytes
// before them alone. It returns the bytes of suffixes that they take. Like the loops of kernels.go, it has no branch.
func digitsFollow(texts *parquetio.SplitTexts, before int32, numbers []int64) (at int, ok bool) {
	words := digitWords()
	last := words.spell(numbers[0])
	numbers = numbers[1:]
	prefixes, lengths, suffixes := texts.Prefixes[:len(numbers)], texts.Lengths[:len(numbers)], texts.Suffixes
	var wrong uint64
	for i, number := range numbers {
		due := words.spell(number)
		kept := uint32(prefixes[i] - before)
		added := uint32(lengths[i])
		if kept > 8 || added > 8 {
			return 0, false
		}
		found := last&lowBytes[kept] | (swar.Load(suffixes, at)&lowBytes[added])<<(8*kept&63)
		wrong |= found ^ due
		wrong |= uint64(kept+added) ^ uint64(bits.Len64(due)+7)/8
		at += int(added)
		last = due
	}
	return at, wrong == 0
}

// lowBytes masks the first 0 to 8 bytes of a little-endian word.
var lowBytes = [9]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// digitTable spells 0 to 19,999, each as a little-endian word of its characters.
type digitTable [20_000]uint64

var digitWords = sync.OnceValue(func() *digitTable {
	table := new(digitTable)
	for n := range table {
		var digits [8]byte
		strconv.AppendInt(digits[:0], int64(n), 10)
		table[n] = binary.LittleEndian.Uint64(digits[:])
	}
	return table
})

// spell takes any of wordNumbers.
func (t *digitTable) spell(n int64) uint64 {
	if uint64(n) < uint64(len(t)) {
		return t[n]
	}
	high := t[n/10_000]
	lastFour := t[10_000+n%10_000] >> 8 // without its leading 1
	return high | lastFour<<((bits.Len64(high)+7)&56)
}
