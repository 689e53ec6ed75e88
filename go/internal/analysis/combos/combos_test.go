package combos

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rxdb/go/internal/model/column"
)

func randomBelow(random *rand.Rand, n int, limit uint32) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = random.Uint32N(limit)
	}
	return numbers
}

func TestCountCellsAgreesWithAPlainCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var got []uint32
	for rows := range 40 {
		cell := randomBelow(random, rows, 7)
		want := make([]uint32, 7)
		for _, c := range cell {
			want[c]++
		}
		got = countCells(got, cell, 7)
		if !slices.Equal(got, want) {
			t.Fatalf("%v gave %v", cell, got)
		}
	}
}

func TestUndoGivesBackWhatWasCombined(t *testing.T) {
	const rows, radix = 200, 9
	random := rand.New(rand.NewPCG(2, 2))
	entries := randomBelow(random, rows, rows)
	small := &column.Vector{Shape: column.Small}
	for _, entry := range entries {
		small.Small = append(small.Small, uint8(entry))
	}
	vectors := []*column.Vector{small, {Shape: column.Indexed, Index: entries}, {Shape: column.Plain}}
	numbers := randomBelow(random, rows, radix)
	before := randomBelow(random, rows, 5)
	for _, v := range vectors {
		want := make([]uint32, rows)
		for row := range want {
			want[row] = numbers[v.Entry(row)]
		}
		for _, sparse := range []bool{false, true} {
			cell := slices.Clone(before)
			last := step{radix: radix}
			if sparse {
				last.sparse = combineSparse(cell, v, numbers, radix)
			} else {
				combine(cell, v, numbers, radix)
			}
			got := last.undo(cell)
			if !slices.Equal(got, want) || !slices.Equal(cell, before) {
				t.Errorf("shape %d, sparse %v: the digits changed", v.Shape, sparse)
			}
		}
	}
}
