package parquetio

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// dictionary lists the valid values in use in ascending order, so that the
// bytes depend on the rows alone, and numbers each entry by it.
func (e *Encoder) dictionary(v *column.Vector, counts []int64, nulls int) (chunk Chunk, ok bool) {
	values := v.Values
	e.used = e.used[:0]
	for entry, n := range counts {
		if n > 0 && values.State(entry) == column.Valid {
			e.used = append(e.used, entry)
		}
	}
	if len(e.used) == 0 || len(e.used) > MaxDictionary {
		return chunk, false
	}
	sortEntries(values, e.used)
	e.numbers = column.Resize(e.numbers, len(counts))
	clear(e.numbers)
	for i, entry := range e.used {
		if i == 0 || values.Compare(e.used[i-1], values, entry) != 0 {
			chunk.dictionary = appendPlain(chunk.dictionary, values, entry)
			chunk.dictionarySize++
		}
		e.numbers[entry] = uint32(chunk.dictionarySize - 1)
	}
	chunk.encoding = parquet.Encodings.RLEDict
	chunk.stats = statistics(values, e.used[0], e.used[len(e.used)-1], nulls)
	return chunk, true
}

// sortEntries orders valid entries by value. Reals can be tens of thousands, so each is sorted beside its entry.
func sortEntries(values *column.Values, entries []int) {
	if values.Type != column.Float64 {
		slices.SortFunc(entries, func(a, b int) int { return values.Compare(a, values, b) })
		return
	}
	type pair struct {
		value float64
		entry int
	}
	pairs := make([]pair, len(entries))
	for i, entry := range entries {
		pairs[i] = pair{values.Reals[entry], entry}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.value, b.value) })
	for i, p := range pairs {
		entries[i] = p.entry
	}
}

func indexWidth(dictionarySize int) int { return max(1, alignedWidth(uint32(dictionarySize-1))) }

func (e *Encoder) appendIndexes(v *column.Vector, dictionarySize, nulls int) {
	width := indexWidth(dictionarySize)
	valid := v.Len() - nulls
	e.page = append(e.page, byte(width))
	if dictionarySize == 1 {
		e.page = appendRepeat(e.page, 0, valid, width)
		return
	}
	e.page = appendPackedHeader(e.page, valid)
	if width <= 8 {
		e.page = swar.Pack(e.page, e.narrowNumbers(v, nulls), width)
	} else {
		e.page = appendWide(e.page, e.wideNumbers(v, nulls), width)
	}
}

// wideNumbers lists the dictionary numbers of the valid rows, padded with zeros to a multiple of eight.
func (e *Encoder) wideNumbers(v *column.Vector, nulls int) []uint32 {
	e.wide = column.Resize(e.wide, v.Len()+8)
	column.Lookup(v, e.numbers, e.wide)
	if nulls > 0 {
		keepValid(e.wide, e.states)
	}
	valid := v.Len() - nulls
	clear(e.wide[valid:])
	return e.wide[:roundUp(valid, 8)]
}

// narrowNumbers lists the dictionary numbers of the valid rows, which fit a byte.
func (e *Encoder) narrowNumbers(v *column.Vector, nulls int) []uint8 {
	e.narrow = column.Resize(e.narrow, v.Len())
	table := make([]uint8, len(e.numbers))
	for entry, number := range e.numbers {
		table[entry] = uint8(number)
	}
	column.Lookup(v, table, e.narrow)
	if nulls > 0 {
		swar.Compress(e.narrow, e.narrow, e.valid)
	}
	return e.narrow[:v.Len()-nulls]
}
