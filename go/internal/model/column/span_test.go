package column

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSplitMakesTheFewestEvenPieces(t *testing.T) {
	for rows := range 40 {
		for limit := 1; limit <= 12; limit++ {
			whole := Span{Lo: 5, Hi: 5 + rows}
			pieces := whole.Split(limit)
			next := whole.Lo
			for _, piece := range pieces {
				shortest := rows / len(pieces)
				even := piece.Len() == shortest || piece.Len() == shortest+1
				if piece.Lo != next || piece.Len() > limit || !even {
					t.Fatalf("%v by %d gives %v", whole, limit, pieces)
				}
				next = piece.Hi
			}
			fewerWouldDo := len(pieces) > 0 && (len(pieces)-1)*limit >= rows
			if next != whole.Hi || fewerWouldDo {
				t.Fatalf("%v by %d gives %v", whole, limit, pieces)
			}
		}
	}
}

// stretchesOf lists the stretches of marked rows, and counts the rows.
func stretchesOf(marked []bool) (spans []Span, rows int) {
	for row, isMarked := range marked {
		if !isMarked {
			continue
		}
		if row == 0 || !marked[row-1] {
			spans = append(spans, Span{Lo: row})
		}
		spans[len(spans)-1].Hi = row + 1
		rows++
	}
	return spans, rows
}

func TestUnionAgreesWithMarkingRows(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		marked := make([]bool, 40)
		spans := make([]Span, random.IntN(8))
		for i := range spans {
			lo := random.IntN(30)
			spans[i] = Span{Lo: lo, Hi: lo + random.IntN(7)}
			for row := lo; row < spans[i].Hi; row++ {
				marked[row] = true
			}
		}
		want, rows := stretchesOf(marked)
		got := Union(spans)
		if !slices.Equal(got, want) || Total(got) != rows {
			t.Fatalf("%v: got %v of %d rows, want %v of %d", spans, got, Total(got), want, rows)
		}
	}
}
