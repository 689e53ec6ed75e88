package parquetio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Decoder reads column chunks into vectors, reusing its buffers. It serves one goroutine.
// It reads what other Parquet writers make of the same table, too.
type Decoder struct {
	raw            []byte
	pages          file.PageReader
	input          chunkInput
	levels         []uint8 // 1 for each row that is not null
	defined, valid []uint8 // bitmaps of the rows that are not null, and of those whose state is valid
	text           deltaText
	states         column.Vector
	spare          []uint32
}

// chunkInput is a chunk in memory, for arrow-go's page reader.
type chunkInput struct {
	parquet.BufferedReader // nil: reading pages in order needs only the methods below
	rest                   []byte
}

func (c *chunkInput) Peek(n int) ([]byte, error) { return c.rest[:min(n, len(c.rest))], nil }

func (c *chunkInput) Discard(n int) (int, error) {
	c.rest = c.rest[n:]
	return n, nil
}

func (c *chunkInput) Read(p []byte) (int, error) {
	if len(c.rest) == 0 {
		return 0, io.EOF
	}
	return c.Discard(copy(p, c.rest))
}

// readDense reads a chunk's non-null values into a vector, and returns how many rows are null.
func (d *Decoder) readDense(f *File, group, col int, into *column.Vector) (nulls int, err error) {
	defer recoverPanic(&err)
	if err := d.openChunk(f, group, col); err != nil {
		return 0, err
	}
	_, t := f.Column(col)
	rows, optional := f.Starts[group+1]-f.Starts[group], f.footer.Schema.Column(col).MaxDefinitionLevel() > 0
	into.SetPlain(t)
	into.Small, into.Index = into.Small[:0], into.Index[:0]
	row, dictionarySize := 0, 0
	for row < rows && d.pages.Next() {
		page := d.pages.Page()
		n := int(page.NumValues())
		if _, ok := page.(*file.DictionaryPage); ok {
			if row > 0 || dictionarySize > 0 {
				return 0, errPage
			}
			if err := decodePlain(into.Values, page.Data(), n); err != nil {
				return 0, err
			}
			if dictionarySize, into.Shape = n, column.Indexed; n <= column.SmallCodes {
				into.Shape = column.Small
			}
			continue
		}
		if n < 0 || n > rows-row {
			return 0, errPage
		}
		data, valid := page.Data(), n
		if optional {
			if valid, data, err = d.decodeLevels(page, row, rows); err != nil {
				return 0, err
			}
		}
		if valid > 0 {
			if err := d.decodeValues(into, parquet.Encoding(page.Encoding()), data, valid, dictionarySize); err != nil {
				return 0, err
			}
		}
		if n < rows {
			into.Runs = into.Runs[:0] // they are known page by page
		}
		row, nulls = row+n, nulls+n-valid
	}
	if row < rows {
		return 0, errors.Join(errors.New("a column ends before its row group"), d.pages.Err())
	}
	return nulls, nil
}

func (d *Decoder) openChunk(f *File, group, col int) (err error) {
	meta := f.footer.RowGroups[group].Columns[col].MetaData
	start := meta.DataPageOffset
	if offset := meta.GetDictionaryPageOffset(); offset > 0 {
		start = offset
	}
	if d.raw, err = f.read(d.raw, start, meta.TotalCompressedSize); err != nil {
		return err
	}
	d.input.rest = d.raw
	if d.pages == nil {
		//lint:ignore SA1019 the supported way makes a reader and new buffers for every chunk
		d.pages, err = file.NewPageReader(&d.input, meta.NumValues, compress.Compression(meta.Codec), memory.DefaultAllocator, nil)
		return err
	}
	d.pages.Reset(&d.input, meta.NumValues, compress.Compression(meta.Codec), nil)
	return nil
}

func (d *Decoder) decodeValues(into *column.Vector, encoding parquet.Encoding, data []byte, n, dictionarySize int) error {
	values, first := into.Values, into.Values.Len()
	switch text := values.Type == column.Text; {
	case encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict:
		return decodeIndexes(into, data[1:], int(data[0]), n, dictionarySize)
	case text && (encoding == parquet.Encodings.DeltaByteArray || encoding == parquet.Encodings.DeltaLengthByteArray):
		widen(into)
		return d.text.decode(into, n, data, encoding == parquet.Encodings.DeltaByteArray)
	case encoding == parquet.Encodings.Plain:
		if err := decodePlain(values, data, n); err != nil {
			return err
		}
	case encoding == parquet.Encodings.DeltaBinaryPacked && !text && values.Type != column.Float64:
		ints := extend(&values.Ints, n)
		if _, err := decodeDelta(ints, data); err != nil {
			return err
		}
		if values.Type == column.Int32 { // deltas wrap around
			for i, x := range ints {
				ints[i] = int64(int32(x))
			}
		}
	default:
		return fmt.Errorf("it uses the encoding %s, which rxdb does not write", encoding)
	}
	if into.Shape != column.Plain { // the writer gave up on its dictionary
		widen(into)
		for i := range n {
			into.Index = append(into.Index, uint32(first+i))
		}
	}
	return nil
}

func decodeIndexes(into *column.Vector, data []byte, width, n, dictionarySize int) (err error) {
	if width > 32 || dictionarySize == 0 {
		return errPage
	}
	var outside bool
	if into.Shape == column.Small && width <= 8 {
		indexes := extend(&into.Small, n)
		into.Runs, err = decodeHybrid(indexes, data, width, swar.Unpack, into.Runs[:0])
		outside = dictionarySize < 1<<width && swar.AnyAtLeast(indexes, dictionarySize)
	} else {
		widen(into)
		indexes := extend(&into.Index, n)
		into.Runs, err = decodeHybrid(indexes, data, width, unpack, into.Runs[:0])
		outside = int(slices.Max(indexes)) >= dictionarySize
	}
	if outside {
		return errPage
	}
	return err
}

// extend lengthens a slice by n and returns the new part.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// widen makes a vector Indexed.
func widen(v *column.Vector) {
	if v.Shape != column.Indexed {
		index := column.Resize(v.Index, v.Len())
		for row := range index {
			index[row] = uint32(v.Entry(row))
		}
		v.Shape, v.Index = column.Indexed, index
	}
}
