package joined

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/model/column"
)

// field is one column of the file.
type field struct {
	arrow.Field
	form
	categories int
	// levels says of each row of a batch whether it has a value.
	levels []int16
}

func (f *field) isCategory() bool { return f.Type.ID() == arrow.DICTIONARY }

func (f *field) add(chunk file.ColumnChunkWriter, values arrow.Array, startsGroup bool) error {
	f.levels = column.Resize(f.levels, values.Len())
	if bitmap := values.NullBitmapBytes(); len(bitmap) > 0 {
		first := uint(values.Data().Offset())
		for row := range f.levels {
			bit := first + uint(row)
			f.levels[row] = int16(bitmap[bit/8] >> (bit % 8) & 1)
		}
	} else {
		column.Fill(f.levels, 1)
	}
	if f.isCategory() {
		return f.addCategories(chunk, values.(*array.Dictionary), startsGroup)
	}
	return f.write(chunk, values, f.levels)
}

// addCategories starts each row group with all the categories in order, used or not: readers take them from there.
// Every batch of a table has the same ones.
func (f *field) addCategories(chunk file.ColumnChunkWriter, values *array.Dictionary, startsGroup bool) error {
	if startsGroup {
		f.categories = values.Dictionary().Len()
		encoder := chunk.CurrentEncoder().(interface{ PutDictionary(arrow.Array) error })
		names := copyOf(values.Dictionary())
		if err := encoder.PutDictionary(names); err != nil {
			return err
		}
	}
	return chunk.WriteDictIndices(values.Indices(), f.levels, nil)
}

// copyOf gives texts in Go's memory, since the encoder keeps hold of them and may never be closed.
func copyOf(texts arrow.Array) arrow.Array {
	builder := array.NewStringBuilder(memory.NewGoAllocator())
	for i := range texts.Len() {
		builder.Append(texts.ValueStr(i))
	}
	return builder.NewArray()
}
