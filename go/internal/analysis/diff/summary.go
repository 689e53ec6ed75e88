package diff

import (
	"context"
	"maps"
	"slices"

	"rxdb/go/internal/analysis/areas"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/layout"
)

// readableAreas is the most areas that a summary lists before it goes up a level.
const readableAreas = 8

// atlas is what either side knows of one level's areas, by their full codes.
type atlas struct{ parents, names map[string]string }

func (a *atlas) place(code string) Place { return Place{Code: code, Name: a.names[code]} }

func (c *comparison) atlasOf(ctx context.Context, level entities) (*atlas, error) {
	if known := c.atlases[level[0]]; known != nil {
		return known, nil
	}
	known := &atlas{parents: map[string]string{}, names: map[string]string{}}
	for side := range c.sides {
		if err := c.readParents(ctx, level, side, known); err != nil {
			return nil, err
		}
		// Where names may be skipped as unreadable, the codes must do.
		if err := c.readNames(ctx, level, side, known); err != nil && !c.sides[side].SkipUnavailable {
			return nil, err
		}
	}
	c.atlases[level[0]] = known
	return known, nil
}

func (c *comparison) readParents(ctx context.Context, level entities, side int, into *atlas) error {
	e := level[side]
	if e.Parent.IsRoot() {
		return nil
	}
	columns := []layout.Column{{Role: layout.Code, Entity: e}, {Role: layout.Code, Entity: e.Parent}}
	s, err := c.sides[side].Scan(ctx, scan.Request{Entity: e, Columns: columns})
	if err != nil {
		return err
	}
	codes, err := scan.Whole(ctx, s, columns, scan.Nulls)
	if err != nil {
		return err
	}
	for row := range codes[0].Len() {
		into.parents[codes[0].Format(row)] = codes[1].Format(row)
	}
	return nil
}

func (c *comparison) readNames(ctx context.Context, level entities, side int, into *atlas) error {
	e := level[side]
	if !areas.HasNames(e) {
		return nil
	}
	s, err := areas.ScanNames(ctx, c.sides[side].Source, e, nil, e)
	if err != nil {
		return err
	}
	named, err := s.Read(ctx)
	for _, area := range named {
		into.names[area.Code] = area.Names[0]
	}
	return err
}

// summarise adds figures up, level by level, until the areas that differ are few.
// figures may have other areas too, which count towards those above them.
func summarise[T any](
	ctx context.Context, c *comparison, level entities, differing []string, figures map[string]T, add func(T, T) T,
) (Summary[T], error) {
	summary := Summary[T]{Level: tableName(level[0]), Areas: []Figure[T]{}}
	if level[0].IsRoot() {
		return summary, nil
	}
	known, err := c.atlasOf(ctx, level)
	if err != nil {
		return summary, err
	}
	if len(differing) <= readableAreas || level[0].Parent.IsRoot() {
		for _, code := range slices.Sorted(slices.Values(differing)) {
			summary.Areas = append(summary.Areas, Figure[T]{Place: known.place(code), Rows: figures[code]})
		}
		return summary, nil
	}
	parents := map[string]bool{}
	for _, code := range differing {
		parents[known.parents[code]] = true
	}
	totals := map[string]T{}
	for code, figure := range figures {
		parent := known.parents[code]
		totals[parent] = add(totals[parent], figure)
	}
	return summarise(ctx, c, level.parent(), slices.Collect(maps.Keys(parents)), totals, add)
}
