package validate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rxdb/go/internal/model/column"
)

const trials = 20_000

// fewNumbers are short and small, so that chance often makes them right.
func fewNumbers(random *rand.Rand, n, limit int) []int64 {
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = int64(random.IntN(limit))
	}
	return numbers
}

// requireAgreement runs a kernel beside its twin, which must give both answers some of the time.
func requireAgreement(t *testing.T, trial func(random *rand.Rand, n int) (fast, plain bool, input any)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	answers := map[bool]int{}
	for range trials {
		fast, plain, input := trial(random, 2+random.IntN(3))
		if fast != plain {
			t.Fatalf("%v: got %v, want %v", input, fast, plain)
		}
		answers[plain]++
	}
	if len(answers) < 2 {
		t.Fatalf("the inputs only ever gave %v", answers)
	}
}

func TestCountsUp(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		seq := fewNumbers(random, n, 4)
		plain := true
		for i := range seq {
			plain = plain && seq[i] == seq[0]+int64(i)
		}
		return countsUp(seq), plain, seq
	})
}

func TestPositionsFollow(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		parents := fewNumbers(random, n, 3)
		pos := fewNumbers(random, n, 4)
		plain := true
		for i := 1; i < n; i++ {
			sibling := parents[i] == parents[i-1] && pos[i] == pos[i-1]+1
			firstChild := parents[i] > parents[i-1] && pos[i] == 1
			plain = plain && (sibling || firstChild)
		}
		return positionsFollow(parents, pos), plain, [][]int64{parents, pos}
	})
}

func TestCollapseRuns(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		const firstIndex = 1
		seq := fewNumbers(random, n, 3)
		index := make([]uint32, n)
		plain := true
		for i := range index {
			index[i] = uint32(random.IntN(4))
			runs := slices.Compact(slices.Clone(seq[:i+1]))
			plain = plain && int(index[i]) == firstIndex+len(runs)-1
		}
		distinct, ok := collapseRuns(make([]int64, n), seq, index, firstIndex)
		if !slices.Equal(distinct, slices.Compact(slices.Clone(seq))) {
			t.Fatalf("%v collapsed to %v", seq, distinct)
		}
		return ok, plain, []any{seq, index}
	})
}

func TestNullsMatchStates(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		bits := uint16(random.Uint32())
		offset := random.IntN(9)
		states := make([]uint8, n)
		plain := true
		for row := range states {
			states[row] = uint8(random.IntN(4))
			valid := bits>>(offset+row)&1 == 1
			plain = plain && states[row] < 3 && valid == (states[row] == 0)
		}
		return nullsMatchStates([]byte{byte(bits), byte(bits >> 8)}, offset, states), plain, []any{bits, offset, states}
	})
}

func TestFitSmall(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		ints := make([]int32, n)
		states := make([]uint8, n)
		plain := true
		for row := range ints {
			ints[row] = random.Int32N(300) - 20
			states[row] = uint8(random.IntN(3))
			plain = plain && (states[row] != 0 || 0 <= ints[row] && ints[row] < column.SmallCodes)
		}
		entries := make([]uint8, n)
		fits := fitSmall(entries, ints, states)
		for row := 0; row < n && fits; row++ {
			state := column.SmallEntries.State(int(entries[row]))
			if state != column.State(states[row]) || state == column.Valid && int32(entries[row]) != ints[row] {
				t.Fatalf("%v with %v gave %v", ints, states, entries)
			}
		}
		return fits, plain, []any{ints, states}
	})
}
