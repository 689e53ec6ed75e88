package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
)

func randomGroup(random *rand.Rand) (g *group, counts [][]int64) {
	g = &group{ranged: random.IntN(2) == 0, tables: make([]engine.Projection, 2)}
	counts = make([][]int64, len(g.tables))
	for row := range random.IntN(60) {
		if random.IntN(5) == 0 {
			continue // not selected
		}
		g.areas.Spans = append(g.areas.Spans, column.Span{Lo: row, Hi: row + 1})
		for table := range counts {
			rows := []int64{0, random.Int64N(10), random.Int64N(300)}
			counts[table] = append(counts[table], rows[random.IntN(len(rows))])
		}
	}
	g.areas.Spans = column.Union(g.areas.Spans)
	return g, counts
}

func rowsOf(spans ...column.Span) (rows []int) {
	for _, span := range spans {
		for row := span.Lo; row < span.Hi; row++ {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestPartsHoldEachSelectedAreaOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 2000 {
		g, counts := randomGroup(random)
		partRows := 1 + random.Int64N(500)
		parts := g.pack(counts, partRows)
		var seen []int
		for number, part := range parts {
			first := len(seen)
			for _, partition := range part.Partitions {
				start := len(seen)
				seen = append(seen, rowsOf(partition.Span)...)
				for table := range counts {
					if want := sum(counts[table][start:len(seen)]); partition.Rows[table] != want {
						t.Fatalf("a partition expects %d rows, and its areas have %d", partition.Rows[table], want)
					}
				}
				if !g.ranged && partition.Span.Len() != 1 {
					t.Fatalf("the engine selects one area at a time, and a partition has %v", partition.Span)
				}
			}
			if part.Number != number || !slices.Equal(rowsOf(part.Areas.Spans...), seen[first:]) {
				t.Fatalf("part %d is numbered %d, with the areas %v", number, part.Number, part.Areas.Spans)
			}
			if areas := counts[0][first:len(seen)]; len(areas) > 0 && sum(areas)-slices.Max(areas) > 2*partRows {
				t.Fatalf("a part of about %d rows has the areas %v", partRows, areas)
			}
		}
		if len(parts) == 0 || !slices.Equal(seen, rowsOf(g.areas.Spans...)) {
			t.Fatalf("%d parts hold %v of %v", len(parts), seen, g.areas.Spans)
		}
	}
}

func TestPartsAreEvenAndAHugeAreaStandsAlone(t *testing.T) {
	for _, c := range []struct{ areas, want []int64 }{
		{areas: []int64{30, 30, 30, 30}, want: []int64{90, 30}},
		{areas: slices.Repeat([]int64{1}, 110), want: []int64{56, 54}},
		{areas: []int64{5, 1000, 0, 5}, want: []int64{5, 1000, 5}},
	} {
		g := &group{ranged: true, tables: make([]engine.Projection, 1)}
		g.areas.Spans = []column.Span{{Hi: len(c.areas)}}
		var got []int64
		for _, part := range g.pack([][]int64{c.areas}, 100) {
			got = append(got, part.Rows(0))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got parts of %v rows, want %v", c.areas, got, c.want)
		}
	}
}

func sum(numbers []int64) (total int64) {
	for _, n := range numbers {
		total += n
	}
	return total
}
