package parquetio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Decoder reads column chunks into vectors, reusing its buffers. It serves one goroutine.
// It reads what other Parquet writers make of the same table, too.
type Decoder struct {
	held           *os.File
	raw            []byte
	pages          file.PageReader
	input          chunkInput
	levels         []uint8 // 1 for each row that is not null
	defined, valid []uint8 // bitmaps of the rows that are not null, and of those whose state is valid
	text           SplitTexts
	states         column.Vector
	spare          []uint32
	narrowInts     []int32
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
	rows := f.groupRows(group)
	optional := f.isOptional(col)
	into.SetPlain(t)
	into.Small = into.Small[:0]
	into.Index = into.Index[:0]
	var row, dictionarySize int
	for row < rows && d.pages.Next() {
		page := d.pages.Page()
		n := int(page.NumValues())
		if _, ok := page.(*file.DictionaryPage); ok {
			if row > 0 || dictionarySize > 0 {
				return 0, errPage
			}
			if err := decodeDictionary(into, page.Data(), n); err != nil {
				return 0, err
			}
			dictionarySize = n
			continue
		}
		if n < 0 || n > rows-row {
			return 0, errPage
		}
		data := page.Data()
		valid := n
		if optional {
			if valid, data, err = d.decodeLevels(page, row, rows); err != nil {
				return 0, err
			}
		}
		if valid > 0 {
			encoding := parquet.Encoding(page.Encoding())
			if err := d.decodeValues(into, encoding, data, valid, dictionarySize); err != nil {
				return 0, err
			}
		}
		if n < rows {
			into.Runs = into.Runs[:0] // they are known page by page
		}
		row += n
		nulls += n - valid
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
	if d.raw, err = f.read(d.readAt, d.raw, start, meta.TotalCompressedSize); err != nil {
		return err
	}
	d.input.rest = d.raw
	codec := compress.Compression(meta.Codec)
	if d.pages == nil {
		//lint:ignore SA1019 the supported way makes a reader and new buffers for every chunk
		d.pages, err = file.NewPageReader(&d.input, meta.NumValues, codec, memory.DefaultAllocator, nil)
		return err
	}
	d.pages.Reset(&d.input, meta.NumValues, codec, nil)
	return nil
}

// HoldOpen spares opening a file for each chunk, until release. If it cannot be opened, the next read says so.
func (d *Decoder) HoldOpen(path string) (release func()) {
	d.held, _ = durable.OpenToRead(path)
	return func() {
		d.held.Close()
		d.held = nil
	}
}

func (d *Decoder) readAt(path string, buffer []byte, offset int64) error {
	if d.held == nil || d.held.Name() != path {
		return durable.ReadAt(path, buffer, offset)
	}
	_, err := d.held.ReadAt(buffer, offset)
	return err
}

// decodeDictionary gives a vector its n entries, and the shape that suits so many.
func decodeDictionary(into *column.Vector, data []byte, n int) error {
	if err := decodePlain(into.Values, data, n); err != nil {
		return err
	}
	into.Shape = column.Indexed
	if n <= column.SmallCodes {
		into.Shape = column.Small
	}
	return nil
}

// decodeValues adds the n values of one page.
func (d *Decoder) decodeValues(
	into *column.Vector, encoding parquet.Encoding, data []byte, n, dictionarySize int,
) error {
	values := into.Values
	first := values.Len()
	isText := values.Type == column.Text
	isInteger := !isText && values.Type != column.Float64
	sharedPrefixes := encoding == parquet.Encodings.DeltaByteArray
	switch {
	case encoding == parquet.Encodings.RLEDict, encoding == parquet.Encodings.PlainDict:
		return decodeIndexes(into, data[1:], int(data[0]), n, dictionarySize)
	case isText && (sharedPrefixes || encoding == parquet.Encodings.DeltaLengthByteArray):
		widen(into)
		return d.text.decode(into, n, data, sharedPrefixes)
	case encoding == parquet.Encodings.Plain:
		if err := decodePlain(values, data, n); err != nil {
			return err
		}
	case isInteger && encoding == parquet.Encodings.DeltaBinaryPacked:
		if err := d.decodeDeltaInts(values, data, n); err != nil {
			return err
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

// decodeDeltaInts adds n entries.
func (d *Decoder) decodeDeltaInts(into *column.Values, data []byte, n int) (err error) {
	ints := extend(&into.Ints, n)
	if into.Type == column.Int64 {
		_, err = decodeDelta(ints, data)
		return err
	}
	d.narrowInts = column.Resize(d.narrowInts, n)
	_, err = decodeDelta(d.narrowInts, data)
	column.Convert(ints, d.narrowInts)
	return err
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
	if v.Shape == column.Indexed {
		return
	}
	index := column.Resize(v.Index, v.Len())
	for row := range index {
		index[row] = uint32(v.Entry(row))
	}
	v.Shape = column.Indexed
	v.Index = index
}
