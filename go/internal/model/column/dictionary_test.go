package column

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// numberByFirstAppearance is the plain twin of a Dictionary.
func numberByFirstAppearance(cells []cell) (numbers []int, distinct []cell) {
	for _, c := range cells {
		if !slices.Contains(distinct, c) {
			distinct = append(distinct, c)
		}
		numbers = append(numbers, slices.Index(distinct, c))
	}
	return numbers, distinct
}

func TestDictionaryNumbersByFirstAppearance(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var d Dictionary
	for _, valueType := range allTypes {
		cells := make([]cell, 1500) // enough to grow the table twice
		for i := range cells {
			cells[i] = randomCell(random, valueType, 600, true)
		}
		values := valuesOf(valueType, cells)
		numbers, distinct := numberByFirstAppearance(cells)
		d.Reset(valueType)
		for i, want := range numbers {
			if got := d.Add(values, i); got != want {
				t.Fatalf("%s: %v is number %d, want %d", valueType, cells[i], got, want)
			}
		}
		mustHold(t, string(valueType), &Vector{Values: &d.Values}, distinct)
	}
}

func TestDictionaryTellsApartEntriesOfEqualHash(t *testing.T) {
	cells := []cell{"a", "", Missing, "b", NotApplicable, "", "a", Missing}
	values := valuesOf(Text, cells)
	numbers, _ := numberByFirstAppearance(cells)
	var d Dictionary
	for i, want := range numbers {
		if got := d.AddHashed(values, i, math.MaxUint64); got != want { // its slot is the last, so probes wrap
			t.Errorf("%v is number %d, want %d", cells[i], got, want)
		}
	}
}

func TestDictionaryHasOneZeroAndOneNaN(t *testing.T) {
	otherNaN := math.Float64frombits(0xFFF8000000000123)
	var d Dictionary
	d.AddAll(&Values{Type: Float64, Reals: []float64{0, math.Copysign(0, -1), math.NaN(), otherNaN}})
	if d.Len() != 2 {
		t.Errorf("it has %v", d.Reals)
	}
}

func TestInternKeepsTheRowsAndHeedsItsLimit(t *testing.T) {
	var d Dictionary
	eachTwin(func(random *rand.Rand, w twin) {
		_, distinct := numberByFirstAppearance(w.rows)
		limit := len(distinct) - random.IntN(2)
		want := w.vector.Shape
		if want == Plain && len(distinct) <= limit {
			want = Indexed
		}
		d.Intern(w.vector, limit)
		mustHold(t, w.name, w.vector, w.rows)
		if w.vector.Shape != want {
			t.Fatalf("%s: %d values under a limit of %d have shape %d", w.name, len(distinct), limit, w.vector.Shape)
		}
	})
}

func TestInternLeavesValuesThatHardlyRepeat(t *testing.T) {
	cells := make([]cell, 5000)
	for i := range cells {
		cells[i] = float64(i)
	}
	v := &Vector{Values: valuesOf(Float64, cells)}
	new(Dictionary).Intern(v, len(cells))
	mustHold(t, "distinct reals", v, cells)
	if v.Shape != Plain {
		t.Errorf("it has shape %d", v.Shape)
	}
}

func TestInternTakesIntegersWhoseSpreadOverflows(t *testing.T) {
	cells := []cell{int64(math.MinInt64), int64(math.MaxInt64), int64(math.MinInt64)}
	v := &Vector{Values: valuesOf(Int64, cells)}
	new(Dictionary).Intern(v, 2)
	mustHold(t, "extremes", v, cells)
}
