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

// finish compresses the page, whose content changes in kind at the cuts.
func (e *Encoder) finish(chunk *Chunk, pattern Pattern, cuts ...int) {
	chunk.page = e.compress(e.page, pattern, cuts)
	chunk.pageSize = len(e.page)
}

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

// keepValid moves the numbers of the valid rows to the front.
func keepValid[T uint32 | int](numbers []T, states []uint8) {
	n := 0
	for row, state := range states {
		numbers[n] = numbers[row] // a null's is overwritten, which needs no branch
		n += oneIfValid(state)
	}
}

func oneIfValid(state uint8) int { return int((state - 1) >> 7) }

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
	e.page = slices.Grow(e.page, len(values.Bytes)+4*len(values.Ends))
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
