package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/column"
)

// maxSmallDictionary leaves room in a byte for the two kinds of null.
const maxSmallDictionary = 254

// Decoder reads column chunks into vectors, reusing its buffers. It serves one goroutine.
// It reads what other Parquet writers make of the same table, too.
type Decoder struct {
	raw     []byte
	pages   file.PageReader
	input   chunkInput
	defined []uint8 // 1 for each row that is not null; filled only if some are
	text    deltaText
	states  column.Vector
	spare   column.Vector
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
	defer recoverMalformed(&err)
	if err := d.openChunk(f, group, col); err != nil {
		return 0, err
	}
	_, t := f.Column(col)
	rows, optional := f.Starts[group+1]-f.Starts[group], f.footer.Schema.Column(col).MaxDefinitionLevel() > 0
	into.Own(t)
	into.Small, into.Index = into.Small[:0], into.Index[:0]
	d.defined = column.Resize(d.defined, rows)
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
			if dictionarySize, into.Shape = n, column.Indexed; n <= maxSmallDictionary {
				into.Shape = column.Small
			}
			continue
		}
		if n < 0 || n > rows-row {
			return 0, errPage
		}
		data, valid := page.Data(), n
		if optional {
			if data, err = decodeLevels(d.defined[row:row+n], page); err != nil {
				return 0, err
			}
			valid = bytes.Count(d.defined[row:row+n], []byte{1})
		}
		if valid > 0 {
			if err := d.decodeValues(into, parquet.Encoding(page.Encoding()), data, valid, dictionarySize); err != nil {
				return 0, err
			}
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
		d.pages, err = file.NewPageReader(&d.input, meta.NumValues, compress.Compression(meta.Codec), memory.DefaultAllocator, nil)
		return err
	}
	d.pages.Reset(&d.input, meta.NumValues, compress.Compression(meta.Codec), nil)
	return nil
}

// decodeLevels reads which rows are defined, and returns the rest of the page.
func decodeLevels(defined []uint8, page file.Page) ([]byte, error) {
	data, size := page.Data(), 0
	if v2, ok := page.(*file.DataPageV2); ok {
		size = int(v2.DefinitionLevelByteLen())
	} else {
		data, size = data[4:], int(binary.LittleEndian.Uint32(data))
	}
	return data[size:], decodeHybrid(defined, data[:size], 1, unpackBytes)
}

func (d *Decoder) decodeValues(into *column.Vector, encoding parquet.Encoding, data []byte, n, dictionarySize int) error {
	values, first := into.Values, into.Values.Len()
	switch text := values.Type == column.Text; {
	case encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict:
		return decodeIndexes(into, data[1:], int(data[0]), n, dictionarySize)
	case text && (encoding == parquet.Encodings.DeltaByteArray || encoding == parquet.Encodings.DeltaLengthByteArray):
		widen(into)
		return d.text.decode(values, extend(&into.Index, n), data, encoding == parquet.Encodings.DeltaByteArray)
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

func decodeIndexes(into *column.Vector, data []byte, width, n, dictionarySize int) error {
	if width > 32 || dictionarySize == 0 {
		return errPage
	}
	if into.Shape == column.Small && width <= 8 {
		indexes := extend(&into.Small, n)
		if err := decodeHybrid(indexes, data, width, unpackBytes); err != nil || dictionarySize < 1<<width && anyAtLeast(indexes, dictionarySize) {
			return errPage
		}
		return nil
	}
	widen(into)
	indexes := extend(&into.Index, n)
	if err := decodeHybrid(indexes, data, width, unpack); err != nil || int(slices.Max(indexes)) >= dictionarySize {
		return errPage
	}
	return nil
}

func anyAtLeast(values []uint8, limit int) bool {
	const ones = 0x0101010101010101
	var tops uint64
	for ; limit <= 128 && len(values) >= 8; values = values[8:] {
		x := binary.LittleEndian.Uint64(values)
		tops |= x | (x + uint64(128-limit)*ones)
	}
	return tops&(128*ones) != 0 || len(values) > 0 && int(slices.Max(values)) >= limit
}

// extend lengthens a slice by n and returns the new part.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// widen makes a vector Indexed.
func widen(v *column.Vector) {
	if v.Shape != column.Indexed {
		v.Index = column.Resize(v.Index, v.Len())
		for row := range v.Index {
			v.Index[row] = uint32(v.Entry(row))
		}
		v.Shape = column.Indexed
	}
}
