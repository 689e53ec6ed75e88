package selection

import (
	"slices"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/enginetest"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/testkit"
)

// eachSelection checks random selections at one level, at nested levels and on two branches.
func eachSelection(check func(c *enginetest.Census, s Selection)) {
	for seed := range uint64(20) {
		c := enginetest.New(seed, 4, 3)
		for _, levels := range [][]string{{"PROV"}, {"DEPT"}, {"PROV", "DEPT"}, {"DEPT", "ZONE"}} {
			var s Selection
			for _, name := range levels {
				s = append(s, c.RandomAreas(c.Schema.Named(name)))
			}
			check(c, s)
		}
	}
}

// selectedRows says of each row of e whether it is a member of any of the selection's areas.
func selectedRows(c *enginetest.Census, s Selection, e *schema.Entity) []bool {
	selected := make([]bool, c.Rows(e))
	for _, areas := range s {
		for row, member := range c.Members(areas, e) {
			selected[row] = selected[row] || member
		}
	}
	return selected
}

func TestCoverHoldsExactlyTheSelectedRows(t *testing.T) {
	eachSelection(func(c *enginetest.Census, s Selection) {
		for _, e := range c.Schema.Entities {
			for _, level := range e.Scope().Path() {
				cover := testkit.Must(s.Cover(c, e, level))
				if !level.Contains(cover.Level) || !cover.Level.Contains(e) {
					t.Fatalf("%s by %s is covered by %s", e.Name, level.Name, cover.Level.Name)
				}
				if !slices.Equal(c.Members(cover, e), selectedRows(c, s, e)) {
					t.Fatalf("%s by %s: %s %v is not %v", e.Name, level.Name, cover.Level.Name, cover.Spans, s)
				}
			}
		}
	})
}

func TestCoverKeepsTheLevelUnlessTheSelectionIsFiner(t *testing.T) {
	c := enginetest.New(1, 4, 3)
	for _, test := range []struct{ selected, entity, asked, want string }{
		{selected: "PROV", entity: "PERSON", asked: "DEPT", want: "DEPT"},
		{selected: "PROV", entity: "PERSON", asked: "PROV", want: "PROV"},
		{selected: "DEPT", entity: "PERSON", asked: "PROV", want: "DEPT"},
		{selected: "DEPT", entity: "PROV", asked: "ROOT", want: "PROV"},
	} {
		s := Selection{c.RandomAreas(c.Schema.Named(test.selected))}
		cover := testkit.Must(s.Cover(c, c.Schema.Named(test.entity), c.Schema.Named(test.asked)))
		if cover.Level.Name != test.want {
			t.Errorf("%+v: got %s", test, cover.Level.Name)
		}
	}
}

func TestAnEmptySelectionCoversEverything(t *testing.T) {
	c := enginetest.New(1, 4, 3)
	person := c.Schema.Named("PERSON")
	cover := testkit.Must(Selection{}.Cover(c, person, c.Schema.Named("PROV")))
	if slices.Contains(c.Members(cover, person), false) {
		t.Errorf("%v leaves persons out", cover.Spans)
	}
}

// wholeRowByRow says of each area of a level whether it is selected, or else holds
// a selected area and no area that is left out of one of the tables.
func wholeRowByRow(c *enginetest.Census, s Selection, level *schema.Entity, tables []engine.Projection) []bool {
	var at, below Selection
	for _, areas := range s {
		if areas.Level == level {
			at = append(at, areas)
		} else if level.Contains(areas.Level) {
			below = append(below, areas)
		}
	}
	whole := selectedRows(c, below, level)
	for _, table := range tables {
		if !level.Contains(table.Entity) {
			continue
		}
		scope := table.Entity.Scope()
		isOnAnotherBranch := func(areas engine.Areas) bool { return !areas.Level.Contains(table.Entity) }
		holders := slices.DeleteFunc(slices.Clone(s), isOnAnotherBranch)
		for row, selected := range selectedRows(c, holders, scope) {
			if !selected {
				whole[c.Ancestor(scope, row, level)] = false
			}
		}
	}
	for row, selected := range selectedRows(c, at, level) {
		whole[row] = whole[row] || selected
	}
	return whole
}

func TestWholeAreasAreThoseWithNothingLeftOut(t *testing.T) {
	var unnamed int // whole provinces in a selection of departments alone
	eachSelection(func(c *enginetest.Census, s Selection) {
		persons := engine.Projection{Entity: c.Schema.Named("PERSON")}
		clinics := engine.Projection{Entity: c.Schema.Named("CLINIC")}
		for _, tables := range [][]engine.Projection{{persons}, {persons, clinics}} {
			var want []Area
			for _, name := range []string{"ROOT", "PROV", "DEPT", "ZONE"} {
				level := c.Schema.Named(name)
				for row, whole := range wholeRowByRow(c, s, level, tables) {
					if whole {
						want = append(want, Area{Entity: name, Code: c.Code(level, row)})
					}
				}
			}
			got := testkit.Must(s.WholeAreas(c, c.Schema, tables))
			if !slices.Equal(got, want) {
				t.Fatalf("%v of %d tables:\ngot  %v\nwant %v", s, len(tables), got, want)
			}
			if s[0].Level.Name == "DEPT" && len(got) > 0 && got[0].Entity == "PROV" {
				unnamed++
			}
		}
	})
	if unnamed == 0 {
		t.Error("no selection of departments made a province whole")
	}
}
