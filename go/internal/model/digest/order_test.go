package digest

import (
	"math/rand/v2"
	"testing"

	"rxdb/go/internal/model/column"
)

func TestOrderIsTheSumOfPlaceTimesHash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for rows := range 40 {
		var small, wide column.Vector
		codes := small.SetSmall(column.SmallEntries, rows)
		index := wide.SetIndexed(column.SmallEntries, rows)
		start := random.IntN(1000)
		var want Sum
		for row := range rows {
			codes[row] = uint8(random.IntN(256))
			index[row] = uint32(codes[row])
			want += Sum(uint64(start+row) * column.SmallEntries.Hash(int(codes[row])))
		}
		plain := column.Vector{Values: &column.Values{Type: column.Int64}}
		for _, code := range codes {
			plain.Values.AppendFrom(column.SmallEntries, int(code))
		}
		for _, v := range []*column.Vector{&small, &wide, &plain} {
			if got := Order(v, v.Values.Hashes(nil), start); got != want {
				t.Fatalf("%d rows of shape %d: got %x, want %x", rows, v.Shape, got, want)
			}
		}
	}
}
