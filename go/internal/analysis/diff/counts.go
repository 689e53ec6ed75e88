package diff

import (
	"context"
	"maps"
	"slices"
)

// compareAreas lists the areas of one level that only one side has.
func (c *comparison) compareAreas(ctx context.Context, level entities, tallies [2]*tally) error {
	only := [2][]string{{}, {}}
	for side, t := range tallies {
		for _, area := range t.areas {
			if tallies[1-side].area(area.code).rows == 0 {
				only[side] = append(only[side], area.code)
			}
		}
	}
	if len(only[0])+len(only[1]) == 0 {
		return nil
	}
	known, err := c.atlasOf(ctx, level)
	if err != nil {
		return err
	}
	found := Areas{Level: level[0].Name, Removed: only[0], Added: only[1], Outermost: [2][]Place{{}, {}}}
	parents := c.tallies[level[0].Parent]
	for side, codes := range only {
		for _, code := range codes {
			if level[0].Parent.IsRoot() || parents[1-side].area(known.parents[code]).rows > 0 {
				found.Outermost[side] = append(found.Outermost[side], known.place(code))
			}
		}
	}
	c.report.Areas = append(c.report.Areas, found)
	return nil
}

// compareTotals is for a table whose rows cannot be matched.
func (c *comparison) compareTotals(pair entities, a, b int64) {
	if a != b {
		found := Counts{Table: pair[0].Name, A: a, B: b, ByArea: map[string][2]int64{}}
		found.Summary.Areas = []Figure[[2]int64]{}
		c.report.Counts = append(c.report.Counts, found)
	}
}

// compareCounts lists the areas that have another number of records.
func (c *comparison) compareCounts(ctx context.Context, pair entities, tallies [2]*tally) error {
	found := Counts{Table: pair[0].Name, Level: tableName(pair[0].Scope())}
	all := map[string][2]int64{}
	for _, t := range tallies {
		for _, area := range t.areas {
			all[area.code] = [2]int64{tallies[0].area(area.code).rows, tallies[1].area(area.code).rows}
		}
	}
	found.ByArea = map[string][2]int64{}
	for code, rows := range all {
		found.A += rows[0]
		found.B += rows[1]
		if rows[0] == rows[1] {
			continue
		}
		found.ByArea[code] = rows
		if min(rows[0], rows[1]) > 0 {
			found.Shifted++
		}
	}
	if len(found.ByArea) == 0 {
		return nil
	}
	add := func(a, b [2]int64) [2]int64 { return [2]int64{a[0] + b[0], a[1] + b[1]} }
	var err error
	found.Summary, err = summarise(ctx, c, pair.scope(), slices.Collect(maps.Keys(found.ByArea)), all, add)
	c.report.Counts = append(c.report.Counts, found)
	return err
}
