package keys

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/enginetest"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/testkit"
)

// ownValues spells a column for every row of the entity that it describes, by counting row by row.
func ownValues(c *enginetest.Census, of layout.Column) []string {
	e := of.Entity
	within := e.Scope()
	if of.Role == layout.Pos {
		within = e.Parent
	}
	seen := make([]int, c.Rows(within))
	values := make([]string, c.Rows(e))
	for row := range values {
		owner := c.Ancestor(e, row, within)
		seen[owner]++
		switch {
		case of.Role == layout.Variable:
			values[row] = strconv.Itoa(row)
		case of.Role == layout.Code:
			values[row] = c.Code(e, row)
		case of.Role == layout.Key && !within.IsRoot():
			values[row] = fmt.Sprintf("%s:%d", c.Code(within, owner), seen[owner])
		default:
			values[row] = strconv.Itoa(seen[owner])
		}
	}
	return values
}

// columnsOf lists every column that e and its ancestors have.
func columnsOf(e *schema.Entity) (columns []layout.Column) {
	for _, a := range e.Path()[1:] {
		columns = append(columns, layout.Column{Role: layout.Variable, Entity: a, Variable: a.Variables[0]})
		roles := []layout.Role{layout.Key, layout.Seq, layout.Pos}
		if a.Area {
			roles = []layout.Role{layout.Code}
		}
		for _, role := range roles {
			columns = append(columns, layout.Column{Role: role, Entity: a})
		}
	}
	return columns
}

// checkBatches builds each column of e in runs of up to longest rows. The order varies, since a batch caches.
func checkBatches(t *testing.T, c *enginetest.Census, batch *Batch, e *schema.Entity, longest int) {
	columns := columnsOf(e)
	expected := map[layout.Column][]string{}
	for _, of := range columns {
		expected[of] = ownValues(c, of)
	}
	var got column.Vector
	for _, rows := range c.RandomRuns(e, longest) {
		batch.Reset(c, e, rows)
		for _, i := range c.Random.Perm(len(columns)) {
			of := columns[i]
			where := fmt.Sprintf("%s of %s, in %s %v", of.Role, of.Entity.Name, e.Name, rows)
			if err := batch.Column(of, &got); err != nil || got.Len() != rows.Len() {
				t.Fatalf("%s: %d rows, %v", where, got.Len(), err)
			}
			for row := range rows.Len() {
				value := got.Values.Format(got.Entry(row))
				want := expected[of][c.Ancestor(e, rows.Lo+row, of.Entity)]
				if value != want {
					t.Fatalf("%s, row %d: got %q, want %q", where, row, value, want)
				}
			}
		}
	}
}

func TestColumnsDoNotDependOnWhereBatchesAreCut(t *testing.T) {
	var batch Batch
	for _, shape := range []struct{ departments, homes, longestBatch int }{
		{departments: 6, homes: 6, longestBatch: 1},
		{departments: 6, homes: 6, longestBatch: 9},
		{departments: 500, homes: 3, longestBatch: 3000}, // beyond a stride, in short runs
		{departments: 3, homes: 400, longestBatch: 700},  // in long runs
	} {
		c := enginetest.New(uint64(shape.longestBatch), shape.departments, shape.homes)
		for _, e := range c.Schema.Entities[1:] {
			checkBatches(t, c, &batch, e, shape.longestBatch)
		}
	}
}

func TestBatchesOfWideRowsAreShortAndHoldEachRowOnce(t *testing.T) {
	c := enginetest.New(1, 50, 6)
	person := c.Schema.Named("PERSON")
	areas := engine.Areas{Level: c.Schema.Named("DEPT"), Spans: []column.Span{{Lo: 3, Hi: 60}, {Lo: 70, Hi: 90}}}
	sixteenToABatch := []layout.Column{{Role: layout.Variable, Variable: &schema.Variable{Width: 1 << 20}}}
	batches := testkit.Must(Batches(c, areas, person, layout.BatchRows(sixteenToABatch)))
	end := 0
	for _, spans := range batches {
		rows := column.Hull(spans)
		if rows.Lo < end || rows.Len() < 1 || rows.Len() > 16 {
			t.Fatalf("batch %v follows row %d", rows, end)
		}
		end = rows.Hi
	}
	if !slices.Equal(enginetest.Marks(slices.Concat(batches...), c.Rows(person)), c.Members(areas, person)) {
		t.Errorf("the batches %v are not the areas' persons", batches)
	}
}
