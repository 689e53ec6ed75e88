package tabulate

import (
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
)

const (
	// bytesPerValue is the peak cost of one dimension of one cell, or of its count,
	// from sorting to the labelled result.
	bytesPerValue = 32
	// mostValues bounds cells times dimensions on any machine. It holds a nation's 66,000 areas by age and sex.
	mostValues = 40_000_000
	// leastBytes lets a small table through however little the system says is left.
	leastBytes = 8 << 20
)

// cellBudget is the most cells that a table may have.
func cellBudget(dimensions int) int {
	bytes := max(memory.Usable()/2, leastBytes)
	fitting := bytes / int64(bytesPerValue*(dimensions+1))
	return int(min(fitting, int64(mostValues/max(dimensions, 1))))
}

func tooManyCells(budget, dimensions int) error {
	return fault.New(fault.Usage, "the table has more than %d cells, the most that tabulate can hold in memory for %d "+
		"variables and areas; name fewer in `by`, take one area at a time with `selection`, "+
		"or use GROUP BY in sql on a dataset, which spills to disk", budget, dimensions)
}
