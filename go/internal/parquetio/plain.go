package parquetio

import (
	"encoding/binary"
	"math"

	"rxdb/go/internal/column"
	"rxdb/go/internal/swar"
)

// appendPlain writes entry i in the PLAIN encoding.
func appendPlain(dst []byte, values *column.Values, i int) []byte {
	switch values.Type {
	case column.Int32:
		return binary.LittleEndian.AppendUint32(dst, uint32(values.Ints[i]))
	case column.Int64:
		return binary.LittleEndian.AppendUint64(dst, uint64(values.Ints[i]))
	case column.Float64:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(values.Reals[i]))
	}
	text := values.Text(i)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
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
		for i := range n {
			into.Reals = append(into.Reals, math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])))
		}
	default:
		for range n {
			end := 4 + int(uint32(swar.Load(data, 0)))
			if end > len(data) {
				return errPage
			}
			into.AppendText(data[4:end])
			data = data[end:]
		}
	}
	return nil
}
