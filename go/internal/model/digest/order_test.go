package digest

import (
	"math/rand/v2"
	"testing"

	"rxdb/go/internal/model/column"
)

func TestOrderIsTheSumOfPlaceTimesHash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entries := &column.Values{Type: column.Int64, Ints: []int64{4, 1, 9, 200, 7}}
	var hasher Hasher
	for _, rows := range []int{0, 1, 3, 4, 5, 39, 5000} {
		var small, wide column.Vector
		codes := small.SetSmall(entries, rows)
		index := wide.SetIndexed(entries, rows)
		start := random.IntN(1000)
		var want Sum
		for row := range rows {
			codes[row] = uint8(random.IntN(entries.Len()))
			index[row] = uint32(codes[row])
			want += Sum(uint64(start+row) * entries.Hash(int(codes[row])))
		}
		plain := column.Vector{Values: &column.Values{Type: column.Int64}}
		for _, code := range codes {
			plain.Values.AppendFrom(entries, int(code))
		}
		for _, v := range []*column.Vector{&small, &wide, &plain} {
			hasher.Weigh(nil, rows)
			hasher.Sum(v)
			if got := hasher.Order(v, start); got != want {
				t.Fatalf("%d rows of shape %d: got %x, want %x", rows, v.Shape, got, want)
			}
		}
	}
}
