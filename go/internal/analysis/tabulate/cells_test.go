package tabulate

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"rxdb/go/internal/model/column"
)

func TestCompactAgreesWithASortedMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	found := newCells(2, 1, 1)
	want := map[[2]int64]int64{}
	for range 300 {
		key := [2]int64{random.Int64N(10), random.Int64N(10)}
		values := &column.Values{Type: column.Int64, Ints: key[:]}
		for d := range key {
			number := found.values[d].Add(values, d)
			found.numbers[d] = append(found.numbers[d], uint32(number))
		}
		found.ints[0] = append(found.ints[0], 1)
		found.reals[0] = append(found.reals[0], 0.5)
		want[key]++
	}
	found.compact()

	byValue := func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	keys := slices.SortedFunc(maps.Keys(want), byValue)
	if len(found.counts()) != len(keys) {
		t.Fatalf("%d cells, not %d", len(found.counts()), len(keys))
	}
	for i, key := range keys {
		var got [2]int64
		for d := range got {
			got[d] = found.values[d].Ints[found.numbers[d][i]]
		}
		if got != key || found.counts()[i] != want[key] || 2*found.reals[0][i] != float64(want[key]) {
			t.Errorf("cell %d is %v of %d, not %v of %d", i, got, found.counts()[i], key, want[key])
		}
	}
}
