package tabulate

import (
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
	"rxdb/go/internal/model/column"
)

func TestTheBudgetHoldsANationByAgeAndSexButNotThirtyVariables(t *testing.T) {
	if wide := cellBudget(30); wide > 1_500_000 {
		t.Errorf("%d cells of 30 dimensions are allowed", wide)
	}
	if memory.Usable() < 4<<30 {
		t.Skip("a national table needs more memory than there is")
	}
	if narrow := cellBudget(3); narrow < 66_000*100*2 {
		t.Errorf("only %d cells of 3 dimensions are allowed", narrow)
	}
}

// batchOf has a cell for each number from first up to end.
func batchOf(first, end int64) *cells {
	numbers := &column.Values{Type: column.Int64}
	batch := newCells(1, 1, 0)
	for n := first; n < end; n++ {
		numbers.Ints = append(numbers.Ints, n)
		number := batch.values[0].Add(numbers, numbers.Len()-1)
		batch.numbers[0] = append(batch.numbers[0], uint32(number))
		batch.ints[0] = append(batch.ints[0], 1)
	}
	return batch
}

func TestOnlyDistinctCellsCountAgainstTheBudget(t *testing.T) {
	found := newCells(1, 1, 0)
	found.budget = 100
	for range 50 {
		if err := found.add(batchOf(0, 100)); err != nil {
			t.Fatal(err)
		}
	}
	if err := found.add(batchOf(100, 110)); fault.KindOf(err) != fault.Usage {
		t.Errorf("110 cells gave %v", err)
	}
}
