package parquetio

import (
	"math"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"rxdb/go/internal/column"
)

const maxStatisticBytes = 256

// statistics lets readers skip row groups. smallest and largest are entries, or -1 where unknown.
func statistics(values *column.Values, smallest, largest, nulls int) metadata.EncodedStatistics {
	stats := metadata.EncodedStatistics{HasNullCount: true, NullCount: int64(nulls), Signed: values.Type != column.Text}
	if smallest < 0 {
		return stats
	}
	stats.Min, stats.Max = appendPlain(nil, values, smallest), appendPlain(nil, values, largest)
	switch values.Type {
	case column.Text:
		stats.Min, stats.Max = stats.Min[4:], stats.Max[4:]
	case column.Float64:
		if math.IsNaN(values.Reals[smallest]) { // NaN sorts first, and readers disagree on it
			return statistics(values, -1, -1, nulls)
		}
		// The format asks for the widest zeros.
		if values.Reals[smallest] == 0 {
			stats.Min[7] = 0x80
		}
		if values.Reals[largest] == 0 {
			stats.Max[7] = 0
		}
	}
	stats.HasMin = max(len(stats.Min), len(stats.Max)) <= maxStatisticBytes
	stats.HasMax = stats.HasMin
	return stats
}
