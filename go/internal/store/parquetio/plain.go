package parquetio

import (
	"encoding/binary"
	"math"
	"slices"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// appendPlain writes entries in the PLAIN encoding.
func appendPlain(dst []byte, values *column.Values, entries ...int) []byte {
	switch values.Type {
	case column.Int32:
		for _, i := range entries {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(values.Ints[i]))
		}
	case column.Int64:
		for _, i := range entries {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(values.Ints[i]))
		}
	case column.Float64:
		out := extend(&dst, 8*len(entries))
		for at, i := range entries {
			binary.LittleEndian.PutUint64(out[8*at:], math.Float64bits(values.Reals[i]))
		}
	default:
		for _, i := range entries {
			text := values.Text(i)
			dst = binary.LittleEndian.AppendUint32(dst, uint32(len(text)))
			dst = append(dst, text...)
		}
	}
	return dst
}

// decodePlain adds n entries.
func decodePlain(into *column.Values, data []byte, n int) error {
	size := 4
	if into.Type == column.Int64 || into.Type == column.Float64 {
		size = 8
	}
	if n < 0 || len(data) < n*size {
		return errPage
	}
	switch into.Type {
	case column.Int32:
		for i := range n {
			into.Ints = append(into.Ints, int64(int32(binary.LittleEndian.Uint32(data[4*i:]))))
		}
	case column.Int64:
		for i := range n {
			into.Ints = append(into.Ints, int64(binary.LittleEndian.Uint64(data[8*i:])))
		}
	case column.Float64:
		reals := extend(&into.Reals, n)
		for i := range reals {
			reals[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		}
	default:
		into.Ends = slices.Grow(into.Ends, n)
		into.Bytes = slices.Grow(into.Bytes, len(data)-4*n)
		for range n {
			length := uint32(swar.Load(data, 0))
			end := 4 + int(length)
			if end > len(data) {
				return errPage
			}
			into.AppendText(data[4:end])
			data = data[end:]
		}
	}
	return nil
}
