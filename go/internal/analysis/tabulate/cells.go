package tabulate

import (
	"slices"

	"rxdb/go/internal/model/column"
)

// cells is combinations of values, with their totals. A combination may occur more than once until compact.
type cells struct {
	// By dimension: the values, and each cell's number among them.
	values  []column.Dictionary
	numbers [][]uint32
	// ints and reals are lists of totals, which add up when cells are joined.
	// The first of ints is the count, and the first of reals is the weight if there is one.
	ints  [][]int64
	reals [][]float64
	// waiting are batches that were added since the last compact.
	waiting      []*cells
	waitingCells int
	// budget is the most cells allowed. It is set by the first add.
	budget int
}

func newCells(dimensions, ints, reals int) *cells {
	return &cells{
		values:  make([]column.Dictionary, dimensions),
		numbers: make([][]uint32, dimensions),
		ints:    make([][]int64, ints),
		reals:   make([][]float64, reals),
	}
}

func (c *cells) counts() []int64 { return c.ints[0] }
func (c *cells) len() int        { return len(c.counts()) }

// width is about how many dimensions' worth of memory a cell takes, apart from its count.
func (c *cells) width() int { return len(c.values) + (len(c.ints)+len(c.reals)-1)/2 }

// add takes in the cells of a batch, and fails as soon as it finds that there are too many.
func (c *cells) add(batch *cells) error {
	if c.budget == 0 {
		c.budget = cellBudget(c.width())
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
	c.waitingCells += batch.len()
	if c.waitingCells > c.mostWaiting() {
		c.compact()
	}
	if c.len() > c.budget {
		return tooManyCells(c.budget, len(c.values))
	}
	return nil
}

// mostWaiting is how many cells may wait to be compacted. They may pass the budget by a sixteenth,
// or a table that nearly fills it would be sorted again for every batch.
func (c *cells) mostWaiting() int {
	room := max(c.budget-c.len(), c.budget/16)
	return min(1<<20+c.len(), room)
}

// gather takes in the waiting batches.
func (c *cells) gather() {
	extend(c.numbers, c.waiting, c.waitingCells, func(batch *cells) [][]uint32 { return batch.numbers })
	extend(c.ints, c.waiting, c.waitingCells, func(batch *cells) [][]int64 { return batch.ints })
	extend(c.reals, c.waiting, c.waitingCells, func(batch *cells) [][]float64 { return batch.reals })
	c.waiting = nil
	c.waitingCells = 0
}

// extend appends the same lists of some batches to lists, with one allocation for each.
func extend[T any](lists [][]T, batches []*cells, more int, listsOf func(*cells) [][]T) {
	for i := range lists {
		lists[i] = slices.Grow(lists[i], more)
		for _, batch := range batches {
			lists[i] = append(lists[i], listsOf(batch)[i]...)
		}
	}
}

// compact sorts the cells and joins equal ones.
func (c *cells) compact() {
	c.gather()
	order := c.order(c.allDimensions())
	starts := c.runStarts(order, c.allDimensions())
	for i, totals := range c.ints {
		c.ints[i] = sumRuns(totals, order, starts)
	}
	for i, totals := range c.reals {
		c.reals[i] = sumRuns(totals, order, starts)
	}
	firsts := order[:0]
	for i, cell := range order {
		if starts[i] {
			firsts = append(firsts, cell)
		}
	}
	for d, numbers := range c.numbers {
		c.numbers[d] = pick(numbers, firsts)
	}
}

func sumRuns[T int64 | float64](totals []T, order []uint32, starts []bool) []T {
	sums := make([]T, 0, len(order))
	var sum T
	for i, cell := range order {
		sum += totals[cell]
		if starts[i+1] {
			sums = append(sums, sum)
			sum = 0
		}
	}
	return sums
}

// keep drops all but some cells.
func (c *cells) keep(kept []uint32) {
	for d, numbers := range c.numbers {
		c.numbers[d] = pick(numbers, kept)
	}
	for i, totals := range c.ints {
		c.ints[i] = pick(totals, kept)
	}
	for i, totals := range c.reals {
		c.reals[i] = pick(totals, kept)
	}
}

func (c *cells) allDimensions() []uint32 { return column.Ascending(len(c.values)) }

// runStarts marks each place in order where a run of cells that are equal in some dimensions begins,
// and the place after the last.
func (c *cells) runStarts(order, dimensions []uint32) []bool {
	starts := make([]bool, len(order)+1)
	starts[0] = true
	starts[len(order)] = true
	for _, d := range dimensions {
		numbers := c.numbers[d]
		for i := 1; i < len(order); i++ {
			starts[i] = starts[i] || numbers[order[i]] != numbers[order[i-1]]
		}
	}
	return starts
}

// order sorts the cells by their values in some dimensions, with a counting sort on each from the last.
func (c *cells) order(dimensions []uint32) []uint32 {
	order := column.Ascending(c.len())
	sorted := make([]uint32, c.len())
	for _, d := range slices.Backward(dimensions) {
		numbers := c.numbers[d]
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
	byValue := column.Ascending(values.Len())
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
