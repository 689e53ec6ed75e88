package validate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/parquetio"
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

func TestNeverFalls(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		seq := fewNumbers(random, n, 3)
		return neverFalls(seq), slices.IsSorted(seq), seq
	})
}

func TestAgreeAt(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		ours, places, theirs := fewNumbers(random, n, 2), fewNumbers(random, n, 3), fewNumbers(random, 4, 2)
		plain := true
		for i := range ours {
			plain = plain && ours[i] == theirs[places[i]+1]
		}
		return agreeAt(ours, places, theirs, -1), plain, [][]int64{ours, places, theirs}
	})
}

// splitAnyhow keeps any number of the bytes that each key shares with the last, as Parquet allows.
func splitAnyhow(random *rand.Rand, keys []string) (split parquetio.SplitTexts) {
	last := ""
	for _, key := range keys {
		kept := min(len(key), len(last))
		beforeEnding := max(len("06:"), len(key)-endingDigits)
		for !strings.HasPrefix(last, key[:kept]) || kept > beforeEnding && random.IntN(4) == 0 {
			kept--
		}
		split.Prefixes = append(split.Prefixes, int32(kept))
		split.Lengths = append(split.Lengths, int32(len(key)-kept))
		split.Suffixes = append(split.Suffixes, key[kept:]...)
		last = key
	}
	return split
}

// joined spells split texts, or is nil if they are malformed.
func joined(split parquetio.SplitTexts) (texts []string) {
	last := ""
	for i, kept := range split.Prefixes {
		added := int(split.Lengths[i])
		if kept < 0 || int(kept) > len(last) || added < 0 || added > len(split.Suffixes) {
			return nil
		}
		last = last[:kept] + string(split.Suffixes[:added])
		split.Suffixes = split.Suffixes[added:]
		texts = append(texts, last)
	}
	return texts
}

func TestSplitKeysPassOnlyIfTheySpellTheirNumbers(t *testing.T) {
	requireAgreement(t, func(random *rand.Rand, n int) (bool, bool, any) {
		number := []int64{1, 8, 98, 9_998, 19_998, 99_998, 9_999_998, 99_999_980}[random.IntN(8)]
		var numbers []int64
		var keys []string
		for _, step := range fewNumbers(random, n, 3) {
			number += step
			numbers = append(numbers, number)
			keys = append(keys, fmt.Sprintf("06:%d", number))
		}
		split := splitAnyhow(random, keys)
		change := int32(random.IntN(5) - 2)
		switch row := random.IntN(n); random.IntN(4) {
		case 0:
			split.Prefixes[row] += change
		case 1:
			split.Lengths[row] += change
		case 2:
			split.Suffixes[random.IntN(len(split.Suffixes))] = "019:\x00"[random.IntN(5)]
		default:
			split.Prefixes[row] = max(3, int32(len(keys[row])-endingDigits), split.Prefixes[row]+change)
			split.Lengths[row] -= change
		}
		plain := slices.Equal(joined(split), keys)
		reader := splitReader{SplitTexts: split}
		return reader.nextAre([]byte("06:"), numbers), plain, []any{split, keys}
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
