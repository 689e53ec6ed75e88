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
		c.counts = append(c.counts, batch.counts...)
		c.weights = append(c.weights, batch.weights...)
	}
	c.waiting = nil
	c.waitingCells = 0
}

// compact sorts the cells, joins equal ones, and drops those that count fewer than smallest.
func (c *cells) compact(smallest int64) {
	c.gather()
	order := c.order()
	starts := c.runStarts(order)
	weighted := len(c.weights) > 0
	counts := make([]int64, 0, len(order))
	weights := make([]float64, 0, len(c.weights))
	kept := order[:0] // one cell of each run
	var count int64
	var weight float64
	for i, cell := range order {
		count += c.counts[cell]
		if weighted {
			weight += c.weights[cell]
		}
		if !starts[i+1] {
			continue
		}
		if count >= smallest {
			kept = append(kept, cell)
			counts = append(counts, count)
			if weighted {
				weights = append(weights, weight)
			}
		}
		count = 0
		weight = 0
	}
	for d, numbers := range c.numbers {
		c.numbers[d] = make([]uint32, len(kept))
		column.Lookup(&column.Vector{Shape: column.Indexed, Index: kept}, numbers, c.numbers[d])
	}
	c.counts = counts
	c.weights = weights
}

// runStarts marks each place in order where a run of equal cells begins, and the place after the last.
func (c *cells) runStarts(order []uint32) []bool {
	starts := make([]bool, len(order)+1)
	starts[0] = true
	starts[len(order)] = true
	for _, numbers := range c.numbers {
		for i := 1; i < len(order); i++ {
			starts[i] = starts[i] || numbers[order[i]] != numbers[order[i-1]]
		}
	}
	return starts
}

// order sorts the cells by value, with a counting sort on each dimension from the last.
func (c *cells) order() []uint32 {
	order := ascending(len(c.counts))
	sorted := make([]uint32, len(c.counts))
	for d, numbers := range slices.Backward(c.numbers) {
		places := firstPlaces(&c.values[d].Values, numbers)
		for _, cell := range order {
			number := numbers[cell]
			place := places[number]
			sorted[place] = cell
			places[number] = place + 1
		}
		order, sorted = sorted, order
	}
	return order
}

// firstPlaces gives, for each value, how many of the numbers stand for a smaller one.
func firstPlaces(values *column.Values, numbers []uint32) []uint32 {
	byValue := ascending(values.Len())
	slices.SortFunc(byValue, func(a, b uint32) int { return values.Compare(int(a), values, int(b)) })
	places := make([]uint32, values.Len())
	for _, number := range numbers {
		places[number]++
	}
	next := uint32(0)
	for _, number := range byValue {
		occurrences := places[number]
		places[number] = next
		next += occurrences
	}
	return places
}

func ascending(n int) []uint32 {
	s := make([]uint32, n)
	for i := range s {
		s[i] = uint32(i)
	}
	return s
}
