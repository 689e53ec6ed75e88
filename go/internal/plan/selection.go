package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/schema"
)

// Area names one area by its entity and full code.
type Area struct {
	Entity string `json:"entity"`
	Code   string `json:"code"`
}

// Selection is a union of areas, grouped by level. An empty one is the whole database.
type Selection []engine.Areas

// Finder returns the row of the area with a full code, or -1, and a code to show as an example.
type Finder func(level *schema.Entity, code string) (row int, example string, err error)

// InTree finds areas in a database.
func InTree(tree engine.Tree) Finder {
	return func(level *schema.Entity, code string) (int, string, error) {
		row, err := engine.Find(tree, level, code)
		if row >= 0 || err != nil || tree.Rows(level) == 0 {
			return row, "", err
		}
		example, err := codeAt(tree, level, 0)
		return row, example, err
	}
}

func codeAt(tree engine.Tree, level *schema.Entity, row int) (string, error) {
	codes, err := engine.Codes(tree, level, engine.Span{Lo: row, Hi: row + 1})
	if err != nil {
		return "", err
	}
	return codes.Format(0), nil
}

// AreaLevel finds an entity that must be an area.
func AreaLevel(s *schema.Schema, name string) (*schema.Entity, error) {
	e, err := s.Entity(name)
	if err != nil || e.Area {
		return e, err
	}
	areas := schema.Names(slices.DeleteFunc(slices.Clone(s.Entities), func(e *schema.Entity) bool { return !e.Area }))
	return nil, fault.New(fault.Usage, "%s is not an area (%s); the areas here are: %s",
		e.Name, cmp.Or(e.NotAreaBecause, "it is not selectable"), cmp.Or(strings.Join(areas, ", "), "none"))
}

// Select looks areas up. An unknown code is an error.
func Select(s *schema.Schema, areas []Area, find Finder) (Selection, error) {
	spans := map[*schema.Entity][]engine.Span{}
	for _, area := range areas {
		level, err := AreaLevel(s, area.Entity)
		if err != nil {
			return nil, err
		}
		row, example, err := find(level, area.Code)
		if err != nil {
			return nil, err
		}
		if row < 0 {
			hint := ""
			if example != "" {
				hint = fmt.Sprintf("; give the full code with its leading zeros, such as %q", example)
			}
			return nil, fault.New(fault.Usage, "there is no %s with the code %q%s", level.Name, area.Code, hint)
		}
		spans[level] = append(spans[level], engine.Span{Lo: row, Hi: row + 1})
	}
	var selection Selection
	for _, level := range s.Entities {
		if spans[level] != nil {
			selection = append(selection, engine.Areas{Level: level, Spans: engine.Union(spans[level])})
		}
	}
	return selection, nil
}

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
	return fault.New(fault.Usage, "%s is not within or above the selected %s; select at a level that holds it", e.Name, s[0].Level.Name)
}

// Cover returns the areas that hold exactly the selected rows of e. Their level
// is the given one, which is at or above e, unless the selection is finer.
func (s Selection) Cover(tree engine.Tree, e, level *schema.Entity) (engine.Areas, error) {
	if len(s) == 0 {
		return engine.Areas{Level: level, Spans: engine.Union([]engine.Span{{Hi: tree.Rows(level)}})}, nil
	}
	s = slices.DeleteFunc(slices.Clone(s), func(a engine.Areas) bool { return !related(a.Level, e) })
	for _, areas := range s {
		if e.Contains(areas.Level) {
			level = e
		} else if level.Contains(areas.Level) {
			level = areas.Level
		}
	}
	var spans []engine.Span
	for _, areas := range s {
		rows, err := engine.RowsOf(tree, areas, level)
		if err != nil {
			return engine.Areas{}, err
		}
		spans = append(spans, rows...)
	}
	return engine.Areas{Level: level, Spans: engine.Union(spans)}, nil
}

// partitionLevel is the level at which the engine selects e, or nil if any range of areas will do.
func partitionLevel(ctx context.Context, db engine.Database, e, asked *schema.Entity) (*schema.Entity, error) {
	if e.Scope().IsRoot() {
		return e.Scope(), nil
	}
	if asked != nil && !asked.Contains(e) {
		asked = nil
	}
	return db.Partition(ctx, e.Scope(), asked)
}
