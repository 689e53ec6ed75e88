package column

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestPickAgreesWithRowByRow(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		var spans []Span
		for end := 10; len(spans) < 5; end += random.IntN(4) {
			spans = append(spans, Span{Lo: end, Hi: end + 1 + random.IntN(6)})
			end = spans[len(spans)-1].Hi
		}
		hull := Hull(spans)
		texts := &Values{Type: Text}
		repeated := &Vector{Shape: Indexed, Values: texts}
		for row := range hull.Len() {
			if random.IntN(9) == 0 {
				texts.AppendNull(NotApplicable)
			} else {
				texts.AppendText([]byte(strconv.Itoa(random.IntN(1000))))
			}
			repeated.Index = append(repeated.Index, uint32(row/3))
			if row%3 == 2 || row == hull.Len()-1 {
				repeated.Runs = append(repeated.Runs, uint32(row+1))
			}
		}
		for _, from := range []*Vector{{Values: texts}, repeated} {
			checkPick(t, from, spans)
		}
	}
}

func checkPick(t *testing.T, from *Vector, spans []Span) {
	var got Vector
	got.Pick(from, spans)
	at := 0
	for _, span := range spans {
		for row := span.Lo; row < span.Hi; row++ {
			want := from.Values.Describe(from.Entry(row - spans[0].Lo))
			if value := got.Values.Describe(got.Entry(at)); value != want {
				t.Fatalf("row %d of %v is %s, not %s", row, spans, value, want)
			}
			at++
		}
	}
	start := uint32(0)
	for _, end := range got.Runs {
		if end <= start || len(slices.Compact(slices.Clone(got.Index[start:end]))) != 1 {
			t.Fatalf("%v are not runs of %v", got.Runs, got.Index)
		}
		start = end
	}
	if got.Len() != at || (len(from.Runs) > 0 && int(start) != at) {
		t.Fatalf("%d rows in runs %v, not %d", got.Len(), got.Runs, at)
	}
}
