package parquetio

import (
	"bytes"
	"cmp"
	"math"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"rxdb/go/internal/model/column"
)

const maxStatisticBytes = 256

// noEntry stands for a smallest or largest entry that there is none of, or that is not known.
const noEntry = -1

// extremes finds the smallest and largest of some valid entries.
func extremes(values *column.Values, entries []int) (smallest, largest int) {
	switch {
	case len(entries) == 0:
		return noEntry, noEntry
	case values.Type == column.Float64:
		return extremeNumbers(values.Reals, entries)
	case values.Type != column.Text:
		return extremeNumbers(values.Ints, entries)
	}
	return extremeTexts(values, entries)
}

func extremeTexts(values *column.Values, entries []int) (smallest, largest int) {
	smallest, largest = entries[0], entries[0]
	least, greatest := values.Text(smallest), values.Text(largest)
	for _, entry := range entries {
		text := values.Text(entry)
		if bytes.Compare(text, least) < 0 {
			smallest, least = entry, text
		} else if bytes.Compare(text, greatest) > 0 {
			largest, greatest = entry, text
		}
	}
	return smallest, largest
}

func extremeNumbers[T int64 | float64](numbers []T, entries []int) (smallest, largest int) {
	smallest, largest = entries[0], entries[0]
	for _, entry := range entries {
		if cmp.Less(numbers[entry], numbers[smallest]) {
			smallest = entry
		} else if numbers[entry] > numbers[largest] {
			largest = entry
		}
	}
	return smallest, largest
}

// unboundedStatistics tells only the number of nulls.
func unboundedStatistics(t column.Type, nulls int) metadata.EncodedStatistics {
	return metadata.EncodedStatistics{HasNullCount: true, NullCount: int64(nulls), Signed: t != column.Text}
}

// statistics lets readers skip row groups. smallest and largest are entries.
func statistics(values *column.Values, smallest, largest, nulls int) metadata.EncodedStatistics {
	const lengthBytes, signByte = 4, 7
	stats := unboundedStatistics(values.Type, nulls)
	if smallest == noEntry {
		return stats
	}
	stats.Min = appendPlain(nil, values, smallest)
	stats.Max = appendPlain(nil, values, largest)
	switch values.Type {
	case column.Text:
		stats.Min, stats.Max = stats.Min[lengthBytes:], stats.Max[lengthBytes:]
	case column.Float64:
		if math.IsNaN(values.Reals[smallest]) { // NaN sorts first, and readers disagree on it
			return unboundedStatistics(values.Type, nulls)
		}
		// The format asks for the widest zeros.
		if values.Reals[smallest] == 0 {
			stats.Min[signByte] = 0x80
		}
		if values.Reals[largest] == 0 {
			stats.Max[signByte] = 0
		}
	}
	stats.HasMin = max(len(stats.Min), len(stats.Max)) <= maxStatisticBytes
	stats.HasMax = stats.HasMin
	return stats
}
