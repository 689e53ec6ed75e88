package column

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Each test fills one vector again and again, as users of vectors do.

func TestGatherPicksRows(t *testing.T) {
	var v Vector
	eachTwin(func(random *rand.Rand, from twin) {
		var picked []uint32
		var want []cell
		for range random.IntN(2*len(from.rows) + 1) {
			row := random.IntN(len(from.rows))
			picked = append(picked, uint32(row))
			want = append(want, from.rows[row])
		}
		v.Gather(from.vector, picked)
		mustHold(t, from.name, &v, want)
	})
}

func TestRepeatListsOnlyRunsThatHaveRows(t *testing.T) {
	var v Vector
	eachTwin(func(random *rand.Rand, from twin) {
		var ends, wantRuns []uint32
		var want []cell
		for _, value := range from.rows {
			times := random.IntN(4)
			for range times {
				want = append(want, value)
			}
			ends = append(ends, uint32(len(want)))
			if times > 0 {
				wantRuns = append(wantRuns, uint32(len(want)))
			}
		}
		v.Repeat(from.vector, ends)
		mustHold(t, from.name, &v, want)
		if !slices.Equal(v.Runs, wantRuns) {
			t.Fatalf("%s: the runs end at %v, want %v", from.name, v.Runs, wantRuns)
		}
	})
}

func TestSliceKeepsARange(t *testing.T) {
	eachTwin(func(random *rand.Rand, from twin) {
		hi := random.IntN(len(from.rows) + 1)
		lo := random.IntN(hi + 1)
		other := &Vector{Runs: []uint32{1000}} // left from an earlier use
		itself := from.vector.Clone()
		for _, v := range []*Vector{other, itself} {
			v.Slice(itself, Span{Lo: lo, Hi: hi})
			mustHold(t, from.name, v, from.rows[lo:hi])
		}
	})
}

func TestEnumerateTakesOnlyIntegersThatFitAByte(t *testing.T) {
	for _, c := range []struct {
		ints  []int64
		shape Shape
	}{
		{[]int64{3, 0, 4}, Small}, {[]int64{1, 255}, Small}, {[]int64{1, 256}, Plain}, {[]int64{1, -1}, Plain},
	} {
		var v Vector
		v.SetPlain(Int64).Ints = slices.Clone(c.ints)
		v.Enumerate()
		if got := v.Ints(nil); v.Shape != c.shape || !slices.Equal(got, c.ints) {
			t.Errorf("%v became %v, of shape %d", c.ints, got, v.Shape)
		}
	}
	eachTwin(func(_ *rand.Rand, w twin) {
		w.vector.Enumerate()
		mustHold(t, "enumerated", w.vector, w.rows)
	})
}

func TestConcatJoinsAnyShapes(t *testing.T) {
	var v Vector
	eachTwin(func(random *rand.Rand, first twin) {
		valueType := first.vector.Values.Type
		pieces := []*Vector{first.vector}
		want := slices.Clone(first.rows)
		for range random.IntN(3) {
			next := randomTwin(random, valueType, Shape(random.IntN(3)), random.IntN(20))
			pieces = append(pieces, next.vector)
			want = append(want, next.rows...)
		}
		v.Concat(valueType, pieces)
		mustHold(t, first.name, &v, want)
	})
}

func TestRunEndComparesValuesAndNotEntries(t *testing.T) {
	eachTwin(func(_ *rand.Rand, w twin) {
		for row := range w.rows {
			want := row
			for want < len(w.rows) && w.rows[want] == w.rows[row] {
				want++
			}
			if got := w.vector.RunEnd(row); got != want {
				t.Fatalf("%s: the run from %d ends at %d, want %d", w.name, row, got, want)
			}
		}
	})
}

func TestLookupGivesEachRowItsEntrysElement(t *testing.T) {
	eachTwin(func(random *rand.Rand, w twin) {
		table := random.Perm(w.vector.Values.Len())
		got := make([]int, len(w.rows))
		Lookup(w.vector, table, got)
		for row, entry := range w.entries {
			if got[row] != table[entry] {
				t.Fatalf("%s: row %d has %d, want %d", w.name, row, got[row], table[entry])
			}
		}
	})
}

func TestUsedMarksTheEntriesOfRows(t *testing.T) {
	eachTwin(func(_ *rand.Rand, w twin) {
		want := make([]bool, w.vector.Values.Len())
		for _, entry := range w.entries {
			want[entry] = true
		}
		if got := w.vector.Used(); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", w.name, got, want)
		}
	})
}

func TestRowStatesAndTheirBitmap(t *testing.T) {
	var states []uint8
	eachTwin(func(_ *rand.Rand, w twin) {
		wantStates := make([]uint8, len(w.rows))
		wantBitmap := make([]uint8, (len(w.rows)+7)/8)
		for row, value := range w.rows {
			state, isNull := value.(State)
			wantStates[row] = uint8(state)
			if !isNull {
				wantBitmap[row/8] |= 1 << (row % 8)
			}
		}
		states = w.vector.RowStates(states)
		if !slices.Equal(states, wantStates) {
			t.Fatalf("%s: got %v, want %v", w.name, states, wantStates)
		}
		bitmap := slices.Repeat([]uint8{0xAA}, len(wantBitmap))
		ValidityBitmap(bitmap, states)
		if !slices.Equal(bitmap, wantBitmap) {
			t.Fatalf("%s: got %08b, want %08b", w.name, bitmap, wantBitmap)
		}
	})
}

func TestFillSetsItsSliceAndNoMore(t *testing.T) {
	for n := range 70 {
		got := make([]int, n+1)
		Fill(got[:n], 7)
		want := append(slices.Repeat([]int{7}, n), 0)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
