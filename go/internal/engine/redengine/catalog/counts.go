package catalog

import (
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	uncounted = -1
	// manyAreas is how many are counted one by one before it is quicker to scan what lies between them too.
	manyAreas = 256
)

// Count finds the records of e in every area of its scope within some areas, where that is not yet known.
func (c *Catalog) Count(ctx context.Context, areas engine.Areas, e *schema.Entity) error {
	wanted, err := engine.RowsOf(c, areas, e.Scope())
	if err != nil {
		return err
	}
	c.counting.Lock()
	defer c.counting.Unlock()
	return c.countEach(ctx, c.coversOfUncounted(e, wanted), e)
}

// Records is the number of rows of e in an area at or above its scope. Those of a record entity must have been counted.
func (c *Catalog) Records(a Area, e *schema.Entity) (records int) {
	rows := c.Under(a, e.Scope())
	if !e.IsRecord() {
		return rows.Len()
	}
	for _, count := range c.of[e].Counts[rows.Lo:rows.Hi] {
		records += int(count)
	}
	return records
}

// countsOf returns the counts of a record entity, which start as unknown.
func (c *Catalog) countsOf(e *schema.Entity) []int32 {
	if c.of[e].Counts == nil {
		c.of[e].Counts = slices.Repeat([]int32{uncounted}, c.Rows(e.Scope()))
	}
	return c.of[e].Counts
}

// coversOfUncounted chooses the selections that count some rows of e's scope.
// A higher level is taken if it needs fewer programs and scans nothing unwanted, or if there are many areas.
func (c *Catalog) coversOfUncounted(e *schema.Entity, wanted []column.Span) (best []Area) {
	counts := c.countsOf(e)
	isCounted := func(a Area) bool { return counts[a.Row] != uncounted }
	areas := slices.DeleteFunc(Each(e.Scope(), wanted...), isCounted)
	isPartlyWanted := func(a Area) bool { return !column.Covers(wanted, c.Under(a, e.Scope())) }
	for _, level := range c.SelectableAbove(e) {
		for i, area := range areas {
			areas[i] = c.Above(area, level)
		}
		areas = slices.Compact(areas)
		worthIt := len(best) > manyAreas || !slices.ContainsFunc(areas, isPartlyWanted)
		if best == nil || (len(areas) < len(best) && worthIt) {
			best = slices.Clone(areas)
		}
	}
	return best
}

func (c *Catalog) countEach(ctx context.Context, areas []Area, e *schema.Entity) error {
	for _, area := range areas {
		if err := c.countSomehow(ctx, area, e); err != nil {
			return err
		}
	}
	return nil
}

// countSomehow goes round a selection that fails: up, as an engine may throw on an empty table, and then down.
func (c *Catalog) countSomehow(ctx context.Context, area Area, e *schema.Entity) error {
	rows := c.Under(area, e.Scope())
	if !slices.Contains(c.countsOf(e)[rows.Lo:rows.Hi], uncounted) {
		return nil
	}
	failure := c.countIn(ctx, area, e)
	for above, err := area, failure; runner.Thrown(err) && !above.Level.IsRoot(); {
		above = c.Above(above, c.SelectableAbove(above.Level.Parent)[0])
		if err = c.countIn(ctx, above, e); err == nil {
			return nil
		}
	}
	lower := c.NextLevel(area.Level, e)
	if lower == nil || !runner.Curable(failure) {
		if errors.Is(failure, freq.ErrMiscount) {
			return freq.Altered(failure)
		}
		return failure
	}
	if err := c.countEach(ctx, Each(lower, c.Under(area, lower)), e); err != nil {
		return err
	}
	c.Runner.Ladder.Keep(fallback.SmallerAreas(0), failure)
	return nil
}

// countIn counts e under one selection, in two tables that must agree.
func (c *Catalog) countIn(ctx context.Context, area Area, e *schema.Entity) error {
	total, err := c.total(ctx, area, e)
	if err != nil {
		return err
	}
	counts := make([]int32, c.Under(area, e.Scope()).Len())
	if len(counts) == 1 {
		counts[0] = int32(total.records)
	} else if total.records > 0 {
		if counts, err = c.byArea(ctx, total, e.Scope()); err != nil {
			return err
		}
	}
	c.keepCounts(area, e, counts)
	return nil
}

// keepCounts leaves the known counts alone, as others may be reading them.
func (c *Catalog) keepCounts(area Area, e *schema.Entity, counts []int32) {
	kept := c.countsOf(e)[c.Under(area, e.Scope()).Lo:]
	for i, count := range counts {
		if kept[i] == uncounted {
			kept[i] = count
		}
	}
}

// Diagnose names the cause of a miscount of e in an area, once smaller tables and new processes have not mended it.
func (c *Catalog) Diagnose(ctx context.Context, area Area, e *schema.Entity, failure error) error {
	if !errors.Is(failure, freq.ErrMiscount) {
		return failure
	}
	c.counting.Lock()
	defer c.counting.Unlock()
	again, err := c.total(ctx, area, e)
	switch {
	case runner.Curable(err):
		return fault.New(fault.Validation, "%v. Counting again failed too: %v", failure, err)
	case err != nil:
		return err
	case again.records != c.Records(area, e):
		const format = "%v. It now counts %d, so it does not keep to the selection, or the database has changed; %s"
		return fault.New(fault.Validation, format, failure, again.records, c.Advice)
	}
	return freq.Altered(failure)
}
