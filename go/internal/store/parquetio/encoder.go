// Package parquetio writes and reads the Parquet files of a dataset.
//
// Pages are encoded here, straight from coded vectors, which needs no hashing per
// value. arrow-go supplies page headers, footers and their parsing.
package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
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
	ints    []int64
	text    deltaText
}

// Values encodes a variable. With states, it is nullable and its state column comes too.
func (e *Encoder) Values(v *column.Vector, counts []int64, withStates bool) (values, states Chunk) {
	var rowsIn [3]int
	rowsIn[column.Valid] = v.Len()
	for entry, state := range v.Values.States {
		n := 1
		if counts != nil {
			n = int(counts[entry])
		}
		rowsIn[column.Valid] -= n
		rowsIn[state] += n
	}
	nulls := v.Len() - rowsIn[column.Valid]
	values, coded := e.dictionary(v, counts, nulls)
	e.page = e.page[:0]
	if withStates {
		e.appendLevels(v, nulls)
	}
	if coded {
		e.appendIndexes(v, values.dictionarySize, nulls)
		e.finish(&values)
	} else {
		values = e.appendPlain(v, nulls)
		e.finish(&values)
	}
	if withStates {
		states = e.stateChunk(rowsIn, v.Len())
	}
	return values, states
}

// Runs encodes a column without nulls whose values come in long runs.
func (e *Encoder) Runs(v *column.Vector, counts []int64) Chunk {
	chunk, coded := e.dictionary(v, counts, 0)
	if !coded || chunk.dictionarySize > v.Len()/4 {
		return e.Keys(v)
	}
	width := indexWidth(chunk.dictionarySize)
	e.page = append(e.page[:0], byte(width))
	for row := 0; row < v.Len(); {
		end := v.RunEnd(row)
		e.page, row = appendRepeat(e.page, e.numbers[v.Entry(row)], end-row, width), end
	}
	e.finish(&chunk)
	return chunk
}

// Keys encodes text without nulls in which neighbours share a prefix.
func (e *Encoder) Keys(v *column.Vector) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.DeltaByteArray, stats: statistics(v.Values, -1, -1, 0)}
	e.page = e.text.append(e.page[:0], v)
	e.finish(&chunk)
	return chunk
}

// Sequence encodes positive int32 values without nulls that mostly rise in small steps.
func (e *Encoder) Sequence(v *column.Vector) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.DeltaBinaryPacked, stats: statistics(v.Values, -1, -1, 0)}
	e.ints = v.Ints(e.ints)
	e.page = appendDelta(e.page[:0], e.ints)
	e.finish(&chunk)
	return chunk
}

func (e *Encoder) finish(chunk *Chunk) { chunk.page, chunk.pageSize = e.compress(e.page), len(e.page) }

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
	slices.SortFunc(e.used, func(a, b int) int { return values.Compare(a, values, b) })
	e.numbers = column.Resize(e.numbers, len(counts))
	clear(e.numbers)
	for i, entry := range e.used {
		if i == 0 || values.Compare(e.used[i-1], values, entry) != 0 {
			chunk.dictionary = appendPlain(chunk.dictionary, values, entry)
			chunk.dictionarySize++
		}
		e.numbers[entry] = uint32(chunk.dictionarySize - 1)
	}
	chunk.encoding, chunk.stats = parquet.Encodings.RLEDict, statistics(values, e.used[0], e.used[len(e.used)-1], nulls)
	return chunk, true
}

func indexWidth(dictionarySize int) int { return max(1, alignedWidth(uint32(dictionarySize-1))) }

// appendLevels writes which rows are null, behind its length. If any is, it sets e.states and e.valid.
func (e *Encoder) appendLevels(v *column.Vector, nulls int) {
	rows := v.Len()
	if e.page = append(e.page, 0, 0, 0, 0); nulls == 0 {
		e.page = appendRepeat(e.page, 1, rows, 1)
	} else {
		e.states, e.valid = v.RowStates(e.states), column.Resize(e.valid, (rows+7)/8)
		column.ValidityBitmap(e.valid, e.states)
		e.page = append(appendPackedHeader(e.page, rows), e.valid...)
	}
	binary.LittleEndian.PutUint32(e.page, uint32(len(e.page)-4))
}

func (e *Encoder) appendIndexes(v *column.Vector, dictionarySize, nulls int) {
	width, valid := indexWidth(dictionarySize), v.Len()-nulls
	e.page = append(e.page, byte(width))
	switch {
	case dictionarySize == 1:
		e.page = appendRepeat(e.page, 0, valid, width)
	case width <= 8:
		e.page = swar.Pack(appendPackedHeader(e.page, valid), e.narrowNumbers(v, nulls), width)
	default:
		e.wide = column.Resize(e.wide, v.Len()+8)
		column.Lookup(v, e.numbers, e.wide)
		if wide, n := e.wide, 0; nulls > 0 {
			for row, state := range e.states {
				wide[n] = wide[row] // a null's is overwritten, which needs no branch
				n += int(uint8(state-1) >> 7)
			}
		}
		clear(e.wide[valid:])
		e.page = appendWide(appendPackedHeader(e.page, valid), e.wide[:(valid+7)&^7], width)
	}
}

// narrowNumbers lists the dictionary numbers of the valid rows, which fit a byte.
func (e *Encoder) narrowNumbers(v *column.Vector, nulls int) []uint8 {
	e.narrow = column.Resize(e.narrow, v.Len())
	narrow, entries := e.narrow[:v.Len()-nulls], v.Small
	first, shifted := e.used[0], v.Shape == column.Small
	for _, entry := range e.used {
		shifted = shifted && int(e.numbers[entry]) == entry-first
	}
	if !shifted {
		table := make([]uint8, len(e.numbers))
		for entry, number := range e.numbers {
			table[entry] = uint8(number)
		}
		column.Lookup(v, table, e.narrow)
		entries, first = e.narrow, 0
	}
	if nulls > 0 {
		swar.Compress(e.narrow, entries, e.valid)
		entries = e.narrow
	}
	// Codes are mostly consecutive, and then a subtraction does the lookup's work.
	out := swar.Words(narrow)
	for i, x := range swar.Words(entries)[:len(out)] {
		out[i] = x - uint64(first)*swar.Ones
	}
	for row := 8 * len(out); row < len(narrow); row++ {
		narrow[row] = entries[row] - uint8(first)
	}
	return narrow
}

func (e *Encoder) appendPlain(v *column.Vector, nulls int) Chunk {
	e.used = column.Resize(e.used, v.Len())[:0]
	values, entries := v.Values, e.used
	for row := range v.Len() {
		if entry := v.Entry(row); values.State(entry) == column.Valid {
			entries = append(entries, entry)
		}
	}
	e.page = appendPlain(e.page, values, entries...)
	smallest, largest := extremes(values, entries)
	return Chunk{encoding: parquet.Encodings.Plain, stats: statistics(values, smallest, largest, nulls)}
}

// stateChunk always has all three states in its dictionary, so that every reader sees the same categories.
func (e *Encoder) stateChunk(rowsIn [3]int, rows int) Chunk {
	chunk := Chunk{encoding: parquet.Encodings.RLEDict, dictionarySize: len(rowsIn)}
	smallest, largest := -1, -1
	for _, state := range []column.State{column.Missing, column.NotApplicable, column.Valid} { // alphabetical
		if rowsIn[state] > 0 {
			if largest = int(state); smallest < 0 {
				smallest = largest
			}
		}
	}
	for state := range rowsIn {
		chunk.dictionary = appendPlain(chunk.dictionary, column.StateEntries, state)
	}
	chunk.stats = statistics(column.StateEntries, smallest, largest, 0)
	const width = 2
	if e.page = append(e.page[:0], width); smallest == largest {
		e.page = appendRepeat(e.page, uint32(smallest), rows, width)
	} else {
		e.page = swar.Pack(appendPackedHeader(e.page, rows), e.states, width)
	}
	e.finish(&chunk)
	return chunk
}
