package tabulate

import (
	"slices"

	"rxdb/go/internal/model/column"
)

// cells is combinations of values, with their counts. A combination may occur more than once until compact.
type cells struct {
	// By dimension: the values, and each cell's number among them.
	values  []column.Dictionary
	numbers [][]uint32
	counts  []int64
	weights []float64 // empty if there is no weight
	// waiting are batches that were added since the last compact.
	waiting      []*cells
	waitingCells int
	// budget is the most cells allowed. It is set by the first add.
	budget int
}

func newCells(dimensions int) *cells {
	return &cells{values: make([]column.Dictionary, dimensions), numbers: make([][]uint32, dimensions)}
}

// add takes in the cells of a batch, and fails as soon as it finds that there are too many.
func (c *cells) add(batch *cells) error {
	if c.budget == 0 {
		c.budget = cellBudget(len(c.values))
	}
	for d := range c.values {
		renumbered := make([]uint32, batch.values[d].Len())
		for entry := range renumbered {
			renumbered[entry] = uint32(c.values[d].Add(&batch.values[d].Values, entry))
		}
		for i, number := range batch.numbers[d] {
			batch.numbers[d][i] = renumbered[number]
		}
	}
	batch.values = nil
	c.waiting = append(c.waiting, batch)
	c.waitingCells += len(batch.counts)
	if c.waitingCells > c.mostWaiting() {
		c.compact(0)
	}
	if len(c.counts) > c.budget {
		return tooManyCells(c.budget, len(c.values))
	}
	return nil
}

// mostWaiting is how many cells may wait to be compacted. They may pass the budget by a sixteenth,
// or a table that nearly fills it would be sorted again for every batch.
func (c *cells) mostWaiting() int {
	room := max(c.budget-len(c.counts), c.budget/16)
	return min(1<<20+len(c.counts), room)
}

// gather takes in the waiting batches, with one allocation for each list.
func (c *cells) gather() {
	for d := range c.numbers {
		c.numbers[d] = slices.Grow(c.numbers[d], c.waitingCells)
	}
	c.counts = slices.Grow(c.counts, c.waitingCells)
	for _, batch := range c.waiting {
		for d := range c.numbers {
			c.numbers[d] = append(c.numbers[d], batch.numbers[d]...)
		}
		c.counts, c.weights = append(c.counts, batch.counts...), append(c.weights, batch.weights...)
	}
	c.waiting, c.waitingCells = nil, 0
}

// compact sorts the cells, joins equal ones, and drops those that count fewer than smallest.
func (c *cells) compact(smallest int64) {
	c.gather()
	order := c.order()
	starts := make([]bool, len(order)+1) // of a run of equal cells
	starts[0], starts[len(order)] = true, true
	for _, numbers := range c.numbers {
		for i := 1; i < len(order); i++ {
			starts[i] = starts[i] || numbers[order[i]] != numbers[order[i-1]]
		}
	}
	counts, weights, kept := make([]int64, 0, len(order)), make([]float64, 0, len(c.weights)), order[:0]
	count, weight := int64(0), 0.0
	for i, cell := range order {
		if count += c.counts[cell]; len(c.weights) > 0 {
			weight += c.weights[cell]
		}
		if !starts[i+1] {
			continue
		}
		if count >= smallest {
			if counts, kept = append(counts, count), append(kept, cell); len(c.weights) > 0 {
				weights = append(weights, weight)
			}
		}
		count, weight = 0, 0
	}
	for d, numbers := range c.numbers {
		c.numbers[d] = make([]uint32, len(kept))
		column.Lookup(&column.Vector{Shape: column.Indexed, Index: kept}, numbers, c.numbers[d])
	}
	c.counts, c.weights = counts, weights
}

// order sorts the cells by value, with a counting sort on each dimension from the last.
func (c *cells) order() []uint32 {
	order, sorted := ascending(len(c.counts)), make([]uint32, len(c.counts))
	for d, numbers := range slices.Backward(c.numbers) {
		values := &c.values[d].Values
		byValue, starts := ascending(values.Len()), make([]uint32, values.Len())
		slices.SortFunc(byValue, func(a, b uint32) int { return values.Compare(int(a), values, int(b)) })
		for _, number := range numbers {
			starts[number]++
		}
		next := uint32(0)
		for _, number := range byValue {
			starts[number], next = next, next+starts[number]
		}
		for _, cell := range order {
			start := &starts[numbers[cell]]
			sorted[*start], *start = cell, *start+1
		}
		order, sorted = sorted, order
	}
	return order
}

func ascending(n int) []uint32 {
	s := make([]uint32, n)
	for i := range s {
		s[i] = uint32(i)
	}
	return s
}
