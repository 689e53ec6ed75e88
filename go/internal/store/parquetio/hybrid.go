package parquetio

import (
	"encoding/binary"
	"errors"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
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

// decodeHybrid fills out. unpackRun reads one bit-packed run. If there are only
// repeats, it appends where they end to runs; otherwise it returns none.
func decodeHybrid[T uint8 | uint32](out []T, data []byte, width int, unpackRun func(out []T, data []byte, width int), runs []uint32) ([]uint32, error) {
	packed := false
	for done := 0; done < len(out); {
		header, n := binary.Uvarint(data)
		if n <= 0 || header < 2 || header > 1<<32 {
			return nil, errPage
		}
		data = data[n:]
		count, size := min(int(header>>1), len(out)-done), (width+7)/8
		if header&1 == 1 {
			count, size, packed = min(8*int(header>>1), len(out)-done), int(header>>1)*width, true
			if (count*width+7)/8 > len(data) {
				return nil, errPage
			}
			unpackRun(out[done:done+count], data, width)
		} else {
			value := swar.Load(data, 0) & (1<<(8*size) - 1)
			if size > len(data) || value>>width != 0 {
				return nil, errPage
			}
			column.Fill(out[done:done+count], T(value))
			runs = append(runs, uint32(done+count))
		}
		done, data = done+count, data[min(size, len(data)):]
	}
	if packed {
		return runs[:0], nil
	}
	return runs, nil
}
