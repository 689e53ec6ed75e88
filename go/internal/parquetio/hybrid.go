package parquetio

import (
	"encoding/binary"
	"errors"

	"rxdb/go/internal/column"
)

// Parquet's RLE/bit-packing hybrid holds dictionary indexes and definition levels.

var errPage = errors.New("a page is malformed")

func appendRepeat(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

func appendPackedHeader(dst []byte, count int) []byte {
	return binary.AppendUvarint(dst, uint64((count+7)/8)<<1|1)
}

// decodeHybrid fills out. unpackRun reads one bit-packed run.
func decodeHybrid[T uint8 | uint32](out []T, data []byte, width int, unpackRun func(out []T, data []byte, width int)) error {
	for len(out) > 0 {
		header, n := binary.Uvarint(data)
		if n <= 0 || header < 2 || header > 1<<32 {
			return errPage
		}
		data = data[n:]
		count, size := min(int(header>>1), len(out)), (width+7)/8
		if header&1 == 1 {
			count, size = min(8*int(header>>1), len(out)), int(header>>1)*width
			if (count*width+7)/8 > len(data) {
				return errPage
			}
			unpackRun(out[:count], data, width)
		} else {
			value := load(data, 0) & (1<<(8*size) - 1)
			if size > len(data) || value>>width != 0 {
				return errPage
			}
			column.Fill(out[:count], T(value))
		}
		out, data = out[count:], data[min(size, len(data)):]
	}
	return nil
}
