// Package selection turns the areas that a user names into rows, for extraction and for reading alike.
package selection

import (
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Area names one area by its entity and full code.
type Area struct {
	Entity string `json:"entity"`
	Code   string `json:"code"`
}

// Selection is a union of areas, grouped by level. An empty one is the whole database.
type Selection []engine.Areas

func related(a, b *schema.Entity) bool { return a.Contains(b) || b.Contains(a) }

// Reaches reports whether e is on the branch of a selected area.
func (s Selection) Reaches(e *schema.Entity) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(a engine.Areas) bool { return related(a.Level, e) })
}

// MustReach fails for an entity on another branch.
func (s Selection) MustReach(e *schema.Entity) error {
	if s.Reaches(e) {
		return nil
	}
	return fault.New(fault.Usage, "%s is not within or above the selected %s; select at a level that holds it",
		e.Name, s[0].Level.Name)
}

// Cover returns the areas that hold exactly the selected rows of e. Their level
// is the given one, which is at or above e, unless the selection is finer.
func (s Selection) Cover(tree engine.Tree, e, level *schema.Entity) (engine.Areas, error) {
	if len(s) == 0 {
		return engine.Areas{Level: level, Spans: column.Union([]column.Span{{Hi: tree.Rows(level)}})}, nil
	}
	s = slices.DeleteFunc(slices.Clone(s), func(a engine.Areas) bool { return !related(a.Level, e) })
	for _, areas := range s {
		if e.Contains(areas.Level) {
			level = e
		} else if level.Contains(areas.Level) {
			level = areas.Level
		}
	}
	var spans []column.Span
	for _, areas := range s {
		rows, err := engine.RowsOf(tree, areas, level)
		if err != nil {
			return engine.Areas{}, err
		}
		spans = append(spans, rows...)
	}
	return engine.Areas{Level: level, Spans: column.Union(spans)}, nil
}
