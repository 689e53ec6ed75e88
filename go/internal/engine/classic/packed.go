package classic

import (
	"encoding/binary"

	"rxdb/go/internal/model/column"
)

// packedPadding lets the unpackers load eight bytes at any value of a last, partial block.
const packedPadding = 144

// readPacked returns the whole words that hold rows. They start at a multiple
// of 32 rows, and skip says how many values come before the first one wanted.
func (c *storedColumn) readPacked(buffer []byte, rows column.Span) (raw []byte, skip int, err error) {
	skip = rows.Lo % 32
	start := (rows.Lo - skip) * c.bits / 8
	end := int(c.bytesFor(rows.Hi, c.bits))
	raw, err = c.file.read(buffer, start, end-start, packedPadding)
	return raw, skip, err
}

// unpack fills out with consecutive values of up to 32 bits, highest bit first, after skipping some.
func unpack[T uint32 | int64](out []T, stream []byte, width, skip int) {
	bit := uint(skip * width)
	unwanted := uint(64-width) & 63 // the mask spares a check of the shift's size
	for i := range out {
		valueOnTop := binary.BigEndian.Uint64(stream[bit/8:]) << (bit % 8)
		out[i] = T(valueOnTop >> unwanted)
		bit += uint(width)
	}
}
