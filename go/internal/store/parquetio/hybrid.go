package parquetio

import (
	"encoding/binary"
	"errors"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Parquet's RLE/bit-packing hybrid holds dictionary indexes and definition levels.
// Each run's header is a length, and below it a bit that says whether the run is packed.
// A packed run's length counts groups of eight values; a repeat's counts values.
const packedBit = 1

var errPage = errors.New("a page is malformed")

func appendRepeat(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return appendLowBytes(dst, uint64(value), bytesFor(width))
}

func appendPackedHeader(dst []byte, count int) []byte {
	groups := (count + 7) / 8
	return binary.AppendUvarint(dst, uint64(groups)<<1|packedBit)
}

// decodeHybrid fills out. unpackRun reads one bit-packed run. If there are only
// repeats, it appends where they end to runs; otherwise it returns none.
func decodeHybrid[T uint8 | uint32](
	out []T, data []byte, width int, unpackRun func(out []T, data []byte, width int), runs []uint32,
) ([]uint32, error) {
	anyPacked := false
	for done := 0; done < len(out); {
		header, n := binary.Uvarint(data)
		if n <= 0 || header < 2 || header > 1<<32 {
			return nil, errPage
		}
		data = data[n:]
		length := int(header >> 1)
		var count, size int
		if header&packedBit != 0 {
			anyPacked = true
			count = min(8*length, len(out)-done)
			size = length * width
			if bytesFor(count*width) > len(data) {
				return nil, errPage
			}
			unpackRun(out[done:done+count], data, width)
		} else {
			count = min(length, len(out)-done)
			size = bytesFor(width)
			value := swar.Load(data, 0) & (1<<(8*size) - 1)
			if size > len(data) || value>>width != 0 {
				return nil, errPage
			}
			column.Fill(out[done:done+count], T(value))
			runs = append(runs, uint32(done+count))
		}
		done += count
		data = data[min(size, len(data)):]
	}
	if anyPacked {
		return runs[:0], nil
	}
	return runs, nil
}
