// Package arrowio builds Arrow arrays from vectors, in memory that other libraries may keep.
package arrowio

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
)

// Builder makes the arrays of one record batch after another. It serves one goroutine.
type Builder struct {
	arena  arena
	arrays []arrow.Array
	states []uint8
	bounds []uint32
}

// allocate returns a buffer of n elements with undefined content.
func allocate[T any](b *Builder, n int) (*memory.Buffer, []T) {
	var element T
	buffer := b.arena.allocate(max(1, n) * int(unsafe.Sizeof(element)))
	first := unsafe.Pointer(unsafe.SliceData(buffer.Bytes()))
	return buffer, unsafe.Slice((*T)(first), n)
}

// Finish makes a batch of the arrays added so far.
func (b *Builder) Finish(schema *arrow.Schema, rows int) arrow.RecordBatch {
	defer b.Discard()
	return array.NewRecordBatch(schema, b.arrays, int64(rows))
}

// Discard drops the arrays added so far.
func (b *Builder) Discard() {
	for _, a := range b.arrays {
		a.Release()
	}
	b.arrays = nil
	b.arena.close()
}

func (b *Builder) add(data *array.Data) {
	b.arrays = append(b.arrays, array.MakeFromData(data))
	data.Release()
}

// AddValues adds a vector's values, with a null for each row that is not valid.
func (b *Builder) AddValues(v *column.Vector) { b.add(b.values(v)) }

// AddStates adds a vector's states.
func (b *Builder) AddStates(v *column.Vector) {
	buffer, states := allocate[uint8](b, v.Len())
	v.RowStates(states)
	b.addDictionary(layout.StateType, column.StateEntries, v.Len(), 0, nil, buffer)
}

// CategoryType is the type of the arrays that AddCategories makes.
var CategoryType = &arrow.DictionaryType{
	IndexType: arrow.PrimitiveTypes.Int32,
	ValueType: arrow.BinaryTypes.String,
	Ordered:   true,
}

// AddCategories adds a vector whose entry i is category numbers[i] of names.
func (b *Builder) AddCategories(v *column.Vector, numbers []int32, names *column.Values) {
	buffer, out := allocate[int32](b, v.Len())
	column.Lookup(v, numbers, out)
	validity, nulls := b.validity(v)
	b.addDictionary(CategoryType, names, v.Len(), nulls, validity, buffer)
}

func (b *Builder) addDictionary(t arrow.DataType, names *column.Values, rows, nulls int, buffers ...*memory.Buffer) {
	dictionary := b.values(&column.Vector{Values: names})
	defer dictionary.Release()
	data := newData(t, rows, nulls, buffers...)
	data.SetDictionary(dictionary)
	b.add(data)
}

// newData takes over the buffers.
func newData(t arrow.DataType, rows, nulls int, buffers ...*memory.Buffer) *array.Data {
	data := array.NewData(t, rows, buffers, nil, nulls, 0)
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
	return data
}

func (b *Builder) values(v *column.Vector) *array.Data {
	validity, nulls := b.validity(v)
	buffers := []*memory.Buffer{validity}
	switch v.Values.Type {
	case column.Int32:
		buffers = append(buffers, numbers[int32](b, v, v.Values.Ints))
	case column.Int64:
		buffers = append(buffers, numbers[int64](b, v, v.Values.Ints))
	case column.Float64:
		buffers = append(buffers, numbers[float64](b, v, v.Values.Reals))
	default:
		offsets, text := b.text(v)
		buffers = append(buffers, offsets, text)
	}
	return newData(layout.ArrowType(v.Values.Type), v.Len(), nulls, buffers...)
}

func (b *Builder) validity(v *column.Vector) (*memory.Buffer, int) {
	if len(v.Values.States) == 0 {
		return nil, 0
	}
	b.states = v.RowStates(b.states)
	buffer, bitmap := allocate[uint8](b, (v.Len()+7)/8)
	column.ValidityBitmap(bitmap, b.states)
	return buffer, v.Len() - swar.CountBits(bitmap)
}

func numbers[Out int32 | int64 | float64, In int64 | float64](
	b *Builder, v *column.Vector, entries []In,
) *memory.Buffer {
	buffer, out := allocate[Out](b, v.Len())
	converted := out
	if v.Shape != column.Plain {
		converted = make([]Out, len(entries))
	}
	for i, entry := range entries {
		converted[i] = Out(entry)
	}
	if v.Shape != column.Plain {
		column.Lookup(v, converted, out)
	}
	return buffer
}
