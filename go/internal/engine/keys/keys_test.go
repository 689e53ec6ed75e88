package keys

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rxdb/go/internal/model/column"
)

func TestKeysAreSpelledAsSprintfWould(t *testing.T) {
	numbers := []int64{1, 9, 10, 99, 100, 999, 1000, 9999, 10_000, 10_001, 20_010, 5, 999_999_999, 1_000_000_000, 137}
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		numbers = append(numbers, 1+random.Int64N(1<<random.IntN(30)))
	}
	for _, code := range []string{"", "5", "061471101", "123456789012345", "ñ" + strings.Repeat("x", 80)} {
		keys := &column.Values{Type: column.Text}
		AppendKeys(keys, []byte(code), numbers[:4])
		AppendKeys(keys, []byte(code), numbers[4:])
		for i, number := range numbers {
			want := strings.TrimPrefix(fmt.Sprintf("%s:%d", code, number), ":")
			if keys.Format(i) != want {
				t.Errorf("got %q, want %q", keys.Format(i), want)
			}
		}
	}
}
