// Package parquetio writes and reads the Parquet files of a dataset.
//
// Pages are encoded here, straight from coded vectors, which needs no hashing per
// value. arrow-go supplies page headers, footers and their parsing.
package parquetio

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// MaxDictionary is the most distinct values that a chunk is dictionary-encoded with.
const MaxDictionary = 1 << 16

// Chunk is one column of one row group, encoded as a single page.
type Chunk struct {
	dictionary     []byte
	dictionarySize int
	encoding       parquet.Encoding
	page           []byte // compressed
	pageSize       int
	stats          metadata.EncodedStatistics
}

// Encoder turns vectors into chunks, reusing its buffers. It serves one goroutine.
//
// Where a method takes counts, they are the rows of each entry, or nil for a Plain vector.
type Encoder struct {
	compressor
	page    []byte
	states  []uint8
	valid   []uint8 // a bitmap
	narrow  []uint8
	wide    []uint32
	used    []int
	numbers []uint32 // of each entry in the chunk's dictionary
	ints    []int32
	text    SplitTexts
}

// Values encodes a variable. With states, it is nullable and its state column comes too.
func (e *Encoder) Values(v *column.Vector, counts []int64, withStates bool) (values, states Chunk) {
	rowsIn := rowsByState(v, counts)
	nulls := v.Len() - rowsIn[column.Valid]
	values, coded := e.dictionary(v, counts, nulls)
	e.page = e.page[:0]
	if withStates {
		e.appendLevels(v, nulls)
	}
	afterLevels := len(e.page)
	if coded {
		e.appendIndexes(v, values.dictionarySize, nulls)
		e.finish(&values, Irregular, afterLevels)
	} else {
		values = e.appendPlain(v, nulls)
		e.finish(&values, Repeating)
	}
	if withStates {
		states = e.stateChunk(rowsIn, v.Len())
	}
	return values, states
}

func rowsByState(v *column.Vector, counts []int64) (rowsIn [3]int) {
	rowsIn[column.Valid] = v.Len()
	for entry, state := range v.Values.States {
		n := 1
		if counts != nil {
			n = int(counts[entry])
		}
		rowsIn[column.Valid] -= n
		rowsIn[state] += n
	}
	return rowsIn
}

// Runs encodes text without nulls whose values come in long runs, or else share a prefix with their neighbours.
func (e *Encoder) Runs(v *column.Vector, counts []int64) Chunk {
	chunk, coded := e.dictionary(v, counts, 0)
	if !coded || chunk.dictionarySize > v.Len()/4 {
		e.text.split(v)
		return e.splitChunk(Repeating)
	}
	width := indexWidth(chunk.dictionarySize)
	e.page = append(e.page[:0], byte(width))
	for row := 0; row < v.Len(); {
		end := v.RunEnd(row)
		e.page = appendRepeat(e.page, e.numbers[v.Entry(row)], end-row, width)
		row = end
	}
	e.finish(&chunk, Repeating)
	return chunk
}

// Keys encodes the keys of records.
func (e *Encoder) Keys(keys *recordkey.Column, pattern Pattern) Chunk {
	e.text.splitKeys(keys)
	return e.splitChunk(pattern)
}

func (e *Encoder) splitChunk(pattern Pattern) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.DeltaByteArray, stats: unboundedStatistics(column.Text, 0)}
	var cuts []int
	e.page, cuts = e.text.append(e.page[:0])
	e.finish(&chunk, pattern, cuts...)
	return chunk
}

// Sequence encodes positive int32 values that mostly rise in small steps.
func (e *Encoder) Sequence(numbers []int64, pattern Pattern) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.DeltaBinaryPacked, stats: unboundedStatistics(column.Int32, 0)}
	e.ints = column.Resize(e.ints, len(numbers))
	column.Convert(e.ints, numbers)
	e.page = appendDelta(e.page[:0], e.ints)
	e.finish(&chunk, pattern)
	return chunk
}

// finish compresses the page, whose content changes in kind at the cuts.
func (e *Encoder) finish(chunk *Chunk, pattern Pattern, cuts ...int) {
	chunk.page = e.compress(e.page, pattern, cuts)
	chunk.pageSize = len(e.page)
}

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

// appendLevels writes which rows are null, behind its length. If any is, it sets e.states and e.valid.
func (e *Encoder) appendLevels(v *column.Vector, nulls int) {
	rows := v.Len()
	e.page = append(e.page, 0, 0, 0, 0) // for the length
	if nulls == 0 {
		e.page = appendRepeat(e.page, 1, rows, 1)
	} else {
		e.states = v.RowStates(e.states)
		e.valid = column.Resize(e.valid, bytesFor(rows))
		column.ValidityBitmap(e.valid, e.states)
		e.page = appendPackedHeader(e.page, rows)
		e.page = append(e.page, e.valid...)
	}
	binary.LittleEndian.PutUint32(e.page, uint32(len(e.page)-4))
}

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

// keepValid moves the numbers of the valid rows to the front.
func keepValid[T uint32 | int](numbers []T, states []uint8) {
	n := 0
	for row, state := range states {
		numbers[n] = numbers[row] // a null's is overwritten, which needs no branch
		n += oneIfValid(state)
	}
}

func oneIfValid(state uint8) int { return int((state - 1) >> 7) }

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

func (e *Encoder) appendPlain(v *column.Vector, nulls int) Chunk {
	values := v.Values
	e.used = column.Resize(e.used, v.Len())
	entries := e.used
	for row := range entries {
		entries[row] = v.Entry(row)
	}
	if nulls > 0 {
		keepValid(entries, e.states)
		entries = entries[:len(entries)-nulls]
	}
	e.page = appendPlain(e.page, values, entries...)
	smallest, largest := extremes(values, entries)
	return Chunk{encoding: parquet.Encodings.Plain, stats: statistics(values, smallest, largest, nulls)}
}

// stateChunk always has all three states in its dictionary, so that every reader sees the same categories.
func (e *Encoder) stateChunk(rowsIn [3]int, rows int) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.RLEDict, dictionarySize: len(rowsIn)}
	smallest, largest := noEntry, noEntry
	for _, state := range []column.State{column.Missing, column.NotApplicable, column.Valid} { // alphabetical
		if rowsIn[state] == 0 {
			continue
		}
		if smallest == noEntry {
			smallest = int(state)
		}
		largest = int(state)
	}
	for state := range rowsIn {
		chunk.dictionary = appendPlain(chunk.dictionary, column.StateEntries, state)
	}
	chunk.stats = statistics(column.StateEntries, smallest, largest, 0)
	width := 2
	if rowsIn[column.NotApplicable] == 0 {
		width = 1
	}
	e.page = append(e.page[:0], byte(width))
	if smallest == largest {
		e.page = appendRepeat(e.page, uint32(smallest), rows, width)
	} else {
		e.page = appendPackedHeader(e.page, rows)
		e.page = swar.Pack(e.page, e.states, width)
	}
	e.finish(&chunk, Irregular)
	return chunk
}
