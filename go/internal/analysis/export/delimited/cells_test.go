package delimited

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestIntegersAreWrittenAsStrconvWritesThem(t *testing.T) {
	const rows, skipped = 300, 3
	random := rand.New(rand.NewPCG(1, 1))
	builder := array.NewInt64Builder(memory.DefaultAllocator)
	want := make([]string, rows)
	for row := range want {
		if random.IntN(4) == 0 {
			builder.AppendNull()
			continue
		}
		value := random.Int64N(25) - 12
		builder.Append(value)
		want[row] = strconv.FormatInt(value, 10)
	}
	write := newCellWriter(array.NewSlice(builder.NewArray(), skipped, rows), '.', nil)
	for row, text := range want[skipped:] {
		if got := string(write(nil, row)); got != text {
			t.Errorf("row %d is %q, not %q", row, got, text)
		}
	}
}
