package joined

import (
	"encoding/binary"
	"fmt"
	"sync"

	"rxdb/go/internal/model/column"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// form is how one of Arrow's types is stored.
type form struct {
	physical parquet.Type
	logical  schema.LogicalType
	size     int // of a value of fixed length
	// pandasType and numpyType are its names in pandas's metadata. Those with a capital can hold nulls.
	pandasType, numpyType string
	write                 valueWriter
}

type valueWriter func(chunk file.ColumnChunkWriter, values arrow.Array, levels []int16) error

// formOf gives text, and false, for a type that has no form of its own. Only a query gives those.
func formOf(t arrow.DataType) (form, bool) {
	types := parquet.Types
	none := schema.NoLogicalType{}
	text := form{types.ByteArray, schema.StringLogicalType{}, 0, "unicode", "object", writeTexts}
	switch t := t.(type) {
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		return text, true
	case *arrow.DictionaryType:
		return form{types.ByteArray, text.logical, 0, "categorical", "int32", nil}, true
	case *arrow.BooleanType:
		return form{types.Boolean, none, 0, "bool", "boolean", converted(func(b bool) bool { return b })}, true
	case *arrow.Float32Type:
		return form{types.Float, none, 0, "float32", "float32", as[float32, float32]()}, true
	case *arrow.Float64Type:
		return form{types.Double, none, 0, "float64", "float64", as[float64, float64]()}, true
	case *arrow.Date32Type:
		return form{types.Int32, schema.DateLogicalType{}, 0, "date", "datetime64[ms]", as[arrow.Date32, int32]()}, true
	case *arrow.Decimal128Type:
		logical := schema.NewDecimalLogicalType(t.Precision, t.Scale)
		return form{types.FixedLenByteArray, logical, t.Bytes(), "decimal", "object", converted(bigEndian)}, true
	}
	if write, isInteger := integerWriters[t.ID()]; isInteger {
		return integerForm(t.(arrow.FixedWidthDataType), write), true
	}
	return text, false
}

var integerWriters = map[arrow.Type]valueWriter{
	arrow.INT8:   as[int8, int32](),
	arrow.INT16:  as[int16, int32](),
	arrow.INT32:  as[int32, int32](),
	arrow.INT64:  as[int64, int64](),
	arrow.UINT8:  as[uint8, int32](),
	arrow.UINT16: as[uint16, int32](),
	arrow.UINT32: as[uint32, int32](),
	arrow.UINT64: as[uint64, int64](),
}

func integerForm(t arrow.FixedWidthDataType, write valueWriter) form {
	bits := t.BitWidth()
	signed := arrow.IsSignedInteger(t.ID())
	f := form{physical: parquet.Types.Int32, pandasType: t.Name(), write: write}
	f.logical = schema.NewIntLogicalType(int8(bits), signed)
	f.numpyType = fmt.Sprint("Int", bits)
	if !signed {
		f.numpyType = "U" + f.numpyType
	}
	if bits == 64 {
		f.physical = parquet.Types.Int64
	}
	return f
}

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// as writes numbers in another type. They are most of a table, so it has no call and no branch for each.
func as[In, Out number]() valueWriter {
	buffers := sync.Pool{New: func() any { return new([]Out) }}
	return func(chunk file.ColumnChunkWriter, values arrow.Array, levels []int16) error {
		buffer := buffers.Get().(*[]Out)
		defer buffers.Put(buffer)
		*buffer = column.Resize(*buffer, len(levels))
		valid, n := *buffer, 0
		for row, value := range values.(interface{ Values() []In }).Values() {
			valid[n] = Out(value) // a null's is overwritten
			n += int(levels[row])
		}
		return writeBatch(chunk, valid[:n], levels)
	}
}

func bigEndian(number decimal128.Num) parquet.FixedLenByteArray {
	high := binary.BigEndian.AppendUint64(nil, uint64(number.HighBits()))
	return binary.BigEndian.AppendUint64(high, number.LowBits())
}

func converted[In, Out any](convert func(In) Out) valueWriter {
	return func(chunk file.ColumnChunkWriter, values arrow.Array, levels []int16) error {
		typed := values.(interface{ Value(int) In })
		return writeValid(chunk, levels, func(row int) Out { return convert(typed.Value(row)) })
	}
}

// writeTexts copies the texts, as a chunk's statistics outlive the batch.
func writeTexts(chunk file.ColumnChunkWriter, values arrow.Array, levels []int16) error {
	copies := make([]byte, 0, values.Data().SizeInBytes())
	return writeValid(chunk, levels, func(row int) parquet.ByteArray {
		start := len(copies)
		copies = append(copies, values.ValueStr(row)...)
		return copies[start:]
	})
}

func writeValid[T any](chunk file.ColumnChunkWriter, levels []int16, at func(row int) T) error {
	valid := make([]T, 0, len(levels))
	for row, level := range levels {
		if level > 0 {
			valid = append(valid, at(row))
		}
	}
	return writeBatch(chunk, valid, levels)
}

func writeBatch[T any](chunk file.ColumnChunkWriter, valid []T, levels []int16) error {
	typed := chunk.(interface {
		WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
	})
	_, err := typed.WriteBatch(valid, levels, nil)
	return err
}
