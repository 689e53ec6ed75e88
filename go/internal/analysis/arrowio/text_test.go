package arrowio

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/model/column"
)

func TestEveryShapeGivesEachRowItsText(t *testing.T) {
	const entries = 2*block + 2
	random := rand.New(rand.NewPCG(1, 1))
	values := &column.Values{Type: column.Text}
	for _, length := range random.Perm(entries) {
		text := make([]byte, length)
		for i := range text {
			text[i] = byte('a' + random.IntN(26))
		}
		values.AppendText(text)
	}
	var small []uint8
	var index, runs []uint32
	for _, entry := range random.Perm(entries) {
		for range 32 + random.IntN(9) {
			small = append(small, uint8(entry))
			index = append(index, uint32(entry))
		}
		runs = append(runs, uint32(len(index)))
	}
	vectors := map[string]*column.Vector{
		"plain":   {Values: values},
		"small":   {Values: values, Shape: column.Small, Small: small},
		"indexed": {Values: values, Shape: column.Indexed, Index: index},
		"runs":    {Values: values, Shape: column.Indexed, Index: index, Runs: runs},
	}
	for name, v := range vectors {
		t.Run(name, func(t *testing.T) {
			var b Builder
			defer b.Discard()
			b.AddValues(v)
			got := b.arrays[0].(*array.String)
			for row := range v.Len() {
				if want := string(values.Text(v.Entry(row))); got.Value(row) != want {
					t.Fatalf("row %d is %q, not %q", row, got.Value(row), want)
				}
			}
		})
	}
}
