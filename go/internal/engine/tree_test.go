package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/enginetest"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/testkit"
)

// eachDescent checks every entity with itself and each ancestor, in censuses of several strides of areas.
func eachDescent(t *testing.T, check func(t *testing.T, c *enginetest.Census, above, e *schema.Entity)) {
	for seed := range uint64(2) {
		c := enginetest.New(seed, 900, 3)
		if departments := c.Rows(c.Schema.Named("DEPT")); departments <= 2*engine.Stride {
			t.Fatalf("seed %d gives only %d departments", seed, departments)
		}
		for _, e := range c.Schema.Entities {
			for _, above := range e.Path() {
				name := fmt.Sprintf("%d/%s/%s", seed, above.Name, e.Name)
				t.Run(name, func(t *testing.T) { check(t, c, above, e) })
			}
		}
	}
}

// spansOf lists all the rows of e, random runs of them, and the single rows on either side of each stride.
func spansOf(c *enginetest.Census, e *schema.Entity) []column.Span {
	spans := c.RandomRuns(e, 1+c.Rows(e)/10)
	spans = append(spans, column.Span{Hi: c.Rows(e)})
	for row := engine.Stride; row < c.Rows(e); row += engine.Stride {
		spans = append(spans, column.Span{Lo: row - 1, Hi: row}, column.Span{Lo: row, Hi: row + 1})
	}
	return spans
}

// rowsBefore counts, for each row of above and for its end, the rows of e that descend from earlier ones.
func rowsBefore(c *enginetest.Census, above, e *schema.Entity) []uint32 {
	before := make([]uint32, c.Rows(above)+1)
	for row := range c.Rows(e) {
		before[c.Ancestor(e, row, above)+1]++
	}
	for row := range c.Rows(above) {
		before[row+1] += before[row]
	}
	return before
}

func TestDownFindsTheDescendants(t *testing.T) {
	eachDescent(t, func(t *testing.T, c *enginetest.Census, above, e *schema.Entity) {
		before := rowsBefore(c, above, e)
		for _, rows := range spansOf(c, above) {
			want := column.Span{Lo: int(before[rows.Lo]), Hi: int(before[rows.Hi])}
			got := testkit.Must(engine.Down(c, above, rows, e))
			if got != want {
				t.Fatalf("rows %v: got %v, want %v", rows, got, want)
			}
		}
	})
}

func TestUpFindsTheAncestors(t *testing.T) {
	eachDescent(t, func(t *testing.T, c *enginetest.Census, above, e *schema.Entity) {
		spans := spansOf(c, e)
		if above == e.Parent {
			spans = append(spans, c.RandomRuns(e, 1)...)
		}
		for _, rows := range spans {
			want := column.Span{Lo: c.Ancestor(e, rows.Lo, above), Hi: c.Ancestor(e, rows.Hi-1, above) + 1}
			got := testkit.Must(engine.Up(c, e, rows, above))
			if got != want {
				t.Fatalf("rows %v: got %v, want %v", rows, got, want)
			}
		}
	})
}

func checkFirstRows(t *testing.T, c *enginetest.Census, above, e *schema.Entity) {
	if e == above {
		return
	}
	before := rowsBefore(c, above, e)
	for _, rows := range spansOf(c, above) {
		got := testkit.Must(engine.FirstRows(c, above, rows, e))
		if !slices.Equal(got, before[rows.Lo:rows.Hi+1]) {
			t.Fatalf("rows %v of %s have the wrong first rows of %s", rows, above.Name, e.Name)
		}
		clear(got) // the result is the caller's own, so later answers must not suffer
	}
}

func TestFirstRowsAreWhereDescendantsStart(t *testing.T) { eachDescent(t, checkFirstRows) }

func TestFirstRowsSpanWindowsAndLongGaps(t *testing.T) {
	c := enginetest.New(1, 20, 3000)
	if homes := c.Rows(c.Schema.Named("HOME")); homes <= 1<<16 {
		t.Fatalf("%d homes fit in one window", homes)
	}
	checkFirstRows(t, c, c.Schema.Named("DEPT"), c.Schema.Named("DEATH"))
}

func TestRowsOfLieWithinTheAreasOrHoldThem(t *testing.T) {
	check := func(t *testing.T, c *enginetest.Census, level, e *schema.Entity) {
		areas := c.RandomAreas(level)
		got := testkit.Must(engine.RowsOf(c, areas, e))
		if !slices.Equal(enginetest.Marks(got, c.Rows(e)), c.Members(areas, e)) {
			t.Fatalf("%s %v: got %s %v", level.Name, areas.Spans, e.Name, got)
		}
		for i := 1; i < len(got); i++ {
			if got[i].Lo <= got[i-1].Hi {
				t.Fatalf("the spans %v are not ascending and apart", got)
			}
		}
	}
	eachDescent(t, func(t *testing.T, c *enginetest.Census, above, e *schema.Entity) {
		if !above.IsRecord() {
			check(t, c, above, e)
		}
		if !e.IsRecord() {
			check(t, c, e, above)
		}
	})
}

func TestRowsPerAreaCountsTheDescendants(t *testing.T) {
	eachDescent(t, func(t *testing.T, c *enginetest.Census, above, e *schema.Entity) {
		areas := c.RandomAreas(above)
		before := rowsBefore(c, above, e)
		var want []int64
		for row, chosen := range c.Members(areas, above) {
			if chosen {
				want = append(want, int64(before[row+1]-before[row]))
			}
		}
		got := testkit.Must(engine.RowsPerArea(c, areas, e))
		if !slices.Equal(got, want) {
			t.Fatalf("areas %v: got %v, want %v", areas.Spans, got, want)
		}
	})
}

func TestCodesJoinThoseOfThePathAndFindTakesThemBack(t *testing.T) {
	c := enginetest.New(0, 900, 1)
	for _, name := range []string{"ROOT", "PROV", "DEPT", "ZONE"} {
		area := c.Schema.Named(name)
		for _, rows := range spansOf(c, area) {
			codes := testkit.Must(engine.Codes(c, area, rows))
			if codes.Len() != rows.Len() {
				t.Fatalf("%s %v has %d codes", name, rows, codes.Len())
			}
			for i := range rows.Len() {
				if want := c.Code(area, rows.Lo+i); codes.Format(i) != want {
					t.Fatalf("%s %d: got %q, want %q", name, rows.Lo+i, codes.Format(i), want)
				}
			}
			found := testkit.Must(engine.Find(c, area, c.Code(area, rows.Lo)))
			if found != rows.Lo {
				t.Fatalf("%s %d was found at %d", name, rows.Lo, found)
			}
		}
	}
}

func TestFindTakesOnlyAWholeCode(t *testing.T) {
	c := enginetest.New(0, 5, 1)
	department := c.Schema.Named("DEPT")
	code := c.Code(department, 0)
	for _, near := range []string{"", code[:4], code[:7], code[1:], code + "9", code[:4] + "0000", "0000" + code[4:]} {
		if row := testkit.Must(engine.Find(c, department, near)); row != -1 {
			t.Errorf("%q was found at %d", near, row)
		}
	}
}

var errUnreadable = errors.New("unreadable")

type unreadable struct{ engine.Tree }

func (unreadable) Offsets(*schema.Entity, column.Span, []uint32) ([]uint32, error) {
	return nil, errUnreadable
}

func TestNavigationPassesOnAFailureToRead(t *testing.T) {
	c := enginetest.New(0, 900, 3)
	tree := unreadable{c}
	department := c.Schema.Named("DEPT")
	person := c.Schema.Named("PERSON")
	rows := column.Span{Hi: 2}
	areas := engine.Areas{Level: department, Spans: []column.Span{rows}}
	failures := map[string]error{}
	_, failures["Down"] = engine.Down(tree, department, rows, person)
	_, failures["Up"] = engine.Up(tree, person, rows, department)
	_, failures["RowsOf"] = engine.RowsOf(tree, areas, person)
	_, failures["FirstRows"] = engine.FirstRows(tree, department, rows, person)
	_, failures["Codes"] = engine.Codes(tree, department, rows)
	_, failures["Find"] = engine.Find(tree, department, c.Code(department, 0))
	_, failures["RowsPerArea"] = engine.RowsPerArea(tree, areas, person)
	for name, err := range failures {
		if !errors.Is(err, errUnreadable) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
