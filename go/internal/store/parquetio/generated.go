package parquetio

import (
	"github.com/apache/arrow-go/v18/parquet"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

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
