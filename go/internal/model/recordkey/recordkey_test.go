package recordkey

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/model/column"
)

// starts lie just before each place where a number gets longer, or its head changes.
var starts = []int64{1, 95, 990, 9_990, 19_990, 99_990, 999_999_990}

// eachCode visits codes of every length, so that keys fall on both sides of 8 and 16 bytes.
func eachCode(visit func(code string)) {
	for size := range 20 {
		visit("06147110123456789012"[:size])
	}
	visit("ñ" + strings.Repeat("x", 80))
}

func sprinted(code string, number int64) string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d", code, number), ":")
}

func TestKeysAreSpelledAsSprintfWould(t *testing.T) {
	var keys Column
	eachCode(func(code string) {
		keys.Reset(0)
		var want []string
		for _, start := range starts {
			var numbers []int64
			for number := start; number < start+20; number++ {
				numbers = append(numbers, number)
				want = append(want, sprinted(code, number))
			}
			keys.Append([]byte(code), numbers)
		}
		spelled := &column.Values{Type: column.Text}
		keys.Spell(spelled)
		for row, key := range want {
			if spelled.Format(row) != key {
				t.Errorf("got %q, want %q", spelled.Format(row), key)
			}
		}
		if got := Format(code, 137); got != sprinted(code, 137) {
			t.Errorf("Format gave %q", got)
		}
	})
}

func TestHashesAreTheLibrarysOfTheSpelledKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var keys Column
	eachCode(func(code string) {
		keys.Reset(0)
		var want []string
		for _, number := range starts {
			var numbers []int64
			for range 40 {
				numbers = append(numbers, number)
				want = append(want, sprinted(code, number))
				number += []int64{0, 0, 1, 1, 1, 2, 31}[random.IntN(7)]
			}
			keys.Append([]byte(code), numbers)
		}
		var hashes []uint64
		for s, ofTails := range keys.Hashed {
			for _, number := range s.Numbers {
				hashes = append(hashes, ofTails[number-s.Numbers[0]])
			}
		}
		for row, key := range want {
			if hashes[row] != xxh3.HashString(key) {
				t.Errorf("%q has the hash %x, want %x", key, hashes[row], xxh3.HashString(key))
			}
		}
	})
}
