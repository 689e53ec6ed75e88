package tabulate

import (
	"cmp"
	"maps"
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

func TestCompactAgreesWithASortedMap(t *testing.T) {
	const smallest = 3
	random := rand.New(rand.NewPCG(3, 3))
	found := newCells(2)
	want := map[[2]int64]int64{}
	for range 300 {
		key := [2]int64{random.Int64N(10), random.Int64N(10)}
		values := &column.Values{Type: column.Int64, Ints: key[:]}
		for d := range key {
			number := found.values[d].Add(values, d)
			found.numbers[d] = append(found.numbers[d], uint32(number))
		}
		found.counts = append(found.counts, 1)
		found.weights = append(found.weights, 0.5)
		want[key]++
	}
	found.compact(smallest)

	maps.DeleteFunc(want, func(_ [2]int64, count int64) bool { return count < smallest })
	byValue := func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	keys := slices.SortedFunc(maps.Keys(want), byValue)
	if len(found.counts) != len(keys) {
		t.Fatalf("%d cells, not %d", len(found.counts), len(keys))
	}
	for i, key := range keys {
		var got [2]int64
		for d := range got {
			got[d] = found.values[d].Ints[found.numbers[d][i]]
		}
		if got != key || found.counts[i] != want[key] || 2*found.weights[i] != float64(want[key]) {
			t.Errorf("cell %d is %v of %d, not %v of %d", i, got, found.counts[i], key, want[key])
		}
	}
}
