package parquetio

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"rxdb/go/internal/base/version"
)

const magic = "PAR1"

// createdBy has the form that Spark must parse before it trusts DELTA_BYTE_ARRAY pages (PARQUET-246).
// The build is a constant, so that every machine writes the same bytes.
const createdBy = "rxdb version " + version.Number + " (build go)"

// unset is what arrow-go takes for a field ID, length or ordinal that there is none of.
const unset = -1

// Writer writes one Parquet file from encoded chunks.
type Writer struct {
	sink   *sink
	footer *metadata.FileMetaDataBuilder
	groups int
}

type sink struct {
	*bufio.Writer
	offset int64
}

func (s *sink) Tell() int64 { return s.offset }

func (s *sink) Write(data []byte) (int, error) {
	s.offset += int64(len(data))
	return s.Writer.Write(data)
}

// NewWriter starts a file with the given columns.
func NewWriter(out io.Writer, columns *arrow.Schema) (*Writer, error) {
	stored, err := parquetSchema(columns)
	if err != nil {
		return nil, err
	}
	// Arrow readers take dictionary types and labels from this copy of the schema.
	serialized, err := serializeSchema(columns)
	if err != nil {
		return nil, err
	}
	compression := parquet.WithCompression(compress.Codecs.Zstd)
	properties := parquet.NewWriterProperties(compression, parquet.WithCreatedBy(createdBy))
	w := &Writer{
		sink:   &sink{Writer: bufio.NewWriterSize(out, 256<<10)},
		footer: metadata.NewFileMetadataBuilder(stored, properties, nil),
	}
	if err := w.footer.AppendKeyValueMetadata("ARROW:schema", serialized); err != nil {
		return nil, err
	}
	_, err = w.sink.Write([]byte(magic))
	return w, err
}

func serializeSchema(columns *arrow.Schema) (string, error) {
	const endOfStreamBytes = 8
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(columns)).Close(); err != nil {
		return "", err
	}
	stream.Truncate(stream.Len() - endOfStreamBytes)
	return base64.StdEncoding.EncodeToString(stream.Bytes()), nil
}

func parquetSchema(columns *arrow.Schema) (*schema.Schema, error) {
	var fields schema.FieldList
	for _, field := range columns.Fields() {
		node, err := parquetNode(field)
		if err != nil {
			return nil, err
		}
		fields = append(fields, node)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, unset)
	if err != nil {
		return nil, err
	}
	return schema.NewSchema(root), nil
}

var physicalTypes = map[arrow.Type]parquet.Type{
	arrow.INT32:   parquet.Types.Int32,
	arrow.INT64:   parquet.Types.Int64,
	arrow.FLOAT64: parquet.Types.Double,
}

func parquetNode(field arrow.Field) (schema.Node, error) {
	repetition := parquet.Repetitions.Required
	if field.Nullable {
		repetition = parquet.Repetitions.Optional
	}
	if physical, numeric := physicalTypes[field.Type.ID()]; numeric {
		return schema.NewPrimitiveNode(field.Name, repetition, physical, unset, unset)
	}
	text := schema.StringLogicalType{}
	return schema.NewPrimitiveNodeLogical(field.Name, repetition, text, parquet.Types.ByteArray, unset, unset)
}

// WriteGroup appends a row group, given a chunk for each column.
func (w *Writer) WriteGroup(rows int, chunks []Chunk) error {
	group := w.footer.AppendRowGroup()
	group.SetNumRows(rows)
	for _, chunk := range chunks {
		if err := w.writeChunk(group.NextColumnChunk(), chunk, int32(rows)); err != nil {
			return err
		}
	}
	w.groups++
	return group.Finish(0, int16(w.groups-1))
}

func (w *Writer) writeChunk(meta *metadata.ColumnChunkMetaDataBuilder, chunk Chunk, rows int32) error {
	const level, buffered = 1, false
	pages, err := file.NewPageWriter(
		w.sink, compress.Codecs.Zstd, level, meta, unset, unset, memory.DefaultAllocator, buffered, nil, nil)
	if err != nil {
		return err
	}
	if chunk.dictionarySize > 0 {
		entries := memory.NewBufferBytes(chunk.dictionary)
		page := file.NewDictionaryPage(entries, int32(chunk.dictionarySize), parquet.Encodings.Plain)
		if _, err := pages.WriteDictionaryPage(page); err != nil {
			return err
		}
	}
	data := memory.NewBufferBytes(chunk.page)
	levelEncoding := parquet.Encodings.RLE
	page := file.NewDataPageV1(data, rows, chunk.encoding, levelEncoding, levelEncoding, int32(chunk.pageSize))
	if _, err := pages.WriteDataPage(page); err != nil {
		return err
	}
	meta.SetStats(chunk.stats)
	return pages.Close(chunk.dictionarySize > 0, false)
}

// Close writes the footer. It does not close the underlying writer.
func (w *Writer) Close() error {
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	size, err := footer.WriteTo(w.sink, nil)
	if err != nil {
		return err
	}
	tail := binary.LittleEndian.AppendUint32(nil, uint32(size))
	tail = append(tail, magic...)
	if _, err := w.sink.Write(tail); err != nil {
		return err
	}
	return w.sink.Flush()
}
