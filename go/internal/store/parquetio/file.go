package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/model/column"
)

// Limits on a file being read, far above what rxdb writes.
const (
	maxGroupRows = 1 << 23 // within digest.MaxRows
	maxPageBytes = 1 << 30
)

// File is a Parquet file whose footer has been read. It holds no descriptor.
type File struct {
	path   string
	size   int64
	footer *metadata.FileMetaData
	// Starts has the first row of each row group, and then the number of rows.
	Starts []int
}

// Open reads a file's footer.
func Open(path string) (f *File, err error) {
	defer recoverPanic(&err)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f = &File{path: path, size: info.Size(), Starts: []int{0}}
	const tailBytes = 8 // the footer's size, and the magic
	tail, err := f.read(durable.ReadAt, nil, f.size-tailBytes, tailBytes)
	if err != nil || string(tail[4:]) != magic {
		return nil, errors.New("it does not end as a Parquet file does")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	footer, err := f.read(durable.ReadAt, nil, f.size-tailBytes-size, size)
	if err != nil {
		return nil, err
	}
	if f.footer, err = metadata.NewFileMetaData(footer, nil); err != nil {
		return nil, err
	}
	for _, group := range f.footer.RowGroups {
		if group.NumRows < 0 || group.NumRows > maxGroupRows {
			return nil, fmt.Errorf("a row group claims %d rows", group.NumRows)
		}
		f.Starts = append(f.Starts, f.Rows()+int(group.NumRows))
	}
	return f, nil
}

// PanicError is a panic while parsing. The file is malformed, or rxdb is at fault: only its hash can tell which.
type PanicError struct {
	Cause any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("it is malformed (%v)", e.Cause) }

func recoverPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = &PanicError{Cause: cause, Stack: debug.Stack()}
	}
}

// fileReader fills a buffer from a place in a file.
type fileReader func(path string, buffer []byte, offset int64) error

func (f *File) read(readAt fileReader, buffer []byte, offset, size int64) ([]byte, error) {
	within := offset >= 0 && size >= 0 && offset <= f.size-size
	if !within || size > maxPageBytes {
		return nil, errors.New("it points outside itself")
	}
	buffer = column.Resize(buffer, int(size))
	return buffer, readAt(f.path, buffer, offset)
}

// Groups is the number of row groups.
func (f *File) Groups() int { return len(f.Starts) - 1 }

// Rows is the number of rows.
func (f *File) Rows() int { return f.Starts[f.Groups()] }

func (f *File) groupRows(group int) int { return f.Starts[group+1] - f.Starts[group] }

// NumColumns is the number of columns.
func (f *File) NumColumns() int { return f.footer.Schema.NumColumns() }

// Column returns a column's name and type. The type is empty if rxdb would not write it.
func (f *File) Column(i int) (string, column.Type) {
	c := f.footer.Schema.Column(i)
	return c.Name(), typeOf(c)
}

func (f *File) isOptional(col int) bool { return f.footer.Schema.Column(col).MaxDefinitionLevel() > 0 }

var numberTypes = map[parquet.Type]column.Type{
	parquet.Types.Int32:  column.Int32,
	parquet.Types.Int64:  column.Int64,
	parquet.Types.Double: column.Float64,
}

func typeOf(c *schema.Column) column.Type {
	nested := c.MaxRepetitionLevel() > 0 || c.MaxDefinitionLevel() > 1
	if nested {
		return ""
	}
	switch logical := c.LogicalType().(type) {
	case schema.StringLogicalType:
		return column.Text
	case schema.NoLogicalType:
		return numberTypes[c.PhysicalType()]
	case schema.IntLogicalType:
		if logical.IsSigned() && logical.BitWidth() >= 32 {
			return numberTypes[c.PhysicalType()]
		}
	}
	return ""
}

// MayHold reports whether a row group's statistics allow a text column to hold one of some sorted texts.
func (f *File) MayHold(group, col int, texts []string) bool {
	columns := f.footer.RowGroups[group].Columns
	if col >= len(columns) || columns[col].MetaData == nil {
		return true
	}
	stats := columns[col].MetaData.Statistics
	if stats == nil || stats.MinValue == nil || stats.MaxValue == nil {
		return true
	}
	return len(Between(texts, string(stats.MinValue), string(stats.MaxValue))) > 0
}

// Between returns those of some sorted texts that lie from least to greatest.
func Between(texts []string, least, greatest string) []string {
	first, _ := slices.BinarySearch(texts, least)
	texts = texts[first:]
	return texts[:sort.Search(len(texts), func(i int) bool { return texts[i] > greatest })]
}
