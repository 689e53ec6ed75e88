package catalog

import (
	"context"
	"iter"
	"math"
	"slices"

	"rxdb/go/internal/model/schema"
)

const (
	// probesPerLevel areas are tried at one level before a higher one.
	probesPerLevel = 4
	// mostSamples bounds the areas in which one question is asked.
	mostSamples = 16
	// idealSample is enough records to tell something, and few enough to be quick.
	idealSample = 500
)

// probeAreas lists ever larger areas in which to look at a level, and last the whole database.
// Those above it come smallest first. Its own areas are used only where nothing else is selectable.
func (c *Catalog) probeAreas(level *schema.Entity) (areas []Area) {
	if level.IsRoot() {
		return []Area{c.Whole()}
	}
	above := c.SelectableAbove(level.Parent)
	if len(above) == 1 && c.Selectable(level) {
		areas = spread(Each(level, c.Under(c.Whole(), level)), 2*probesPerLevel)
	}
	for _, higher := range above {
		held := func(a Area) int { return c.Under(a, level).Len() }
		holdsNone := func(a Area) bool { return held(a) == 0 }
		candidates := slices.DeleteFunc(Each(higher, c.Under(c.Whole(), higher)), holdsNone)
		size := func(a Area) int {
			if held(a) == 1 {
				return math.MaxInt32 // it can show nothing of neighbours
			}
			return held(a)
		}
		slices.SortStableFunc(candidates, func(a, b Area) int { return size(a) - size(b) })
		areas = append(areas, spread(candidates, probesPerLevel)...)
	}
	return areas
}

// spread picks a few of some areas at even steps, from the first on.
func spread(areas []Area, n int) (picked []Area) {
	n = min(n, len(areas))
	for i := range n {
		picked = append(picked, areas[i*len(areas)/n])
	}
	return picked
}

// Surroundings yields the probe areas that have rows of e, counting them as it goes.
// It comes to the whole database only if nothing smaller has any.
func (c *Catalog) Surroundings(ctx context.Context, e *schema.Entity) iter.Seq2[Area, error] {
	return func(yield func(Area, error) bool) {
		found := false
		for _, area := range c.probeAreas(e.Scope()) {
			if found && area.Level.IsRoot() {
				return
			}
			if e.IsRecord() {
				if err := c.Count(ctx, area.Areas(), e); err != nil {
					yield(area, err)
					return
				}
			}
			if c.Records(area, e) == 0 {
				continue
			}
			found = true
			if !yield(area, nil) {
				return
			}
		}
	}
}

// Inhabited lists the smallest selectable areas, within a counted one, that have rows of e.
func (c *Catalog) Inhabited(within Area, e *schema.Entity) []Area {
	lowest := c.SelectableAbove(e)[0]
	isEmpty := func(a Area) bool { return c.Records(a, e) == 0 }
	return slices.DeleteFunc(Each(lowest, c.Under(within, lowest)), isEmpty)
}

// Samples yields a few small areas that have rows of e, or none if the database has none.
func (c *Catalog) Samples(ctx context.Context, e *schema.Entity) iter.Seq2[Area, error] {
	distance := func(a Area) int { return max(c.Records(a, e)-idealSample, idealSample-c.Records(a, e)) }
	return func(yield func(Area, error) bool) {
		seen := map[Area]bool{}
		for around, err := range c.Surroundings(ctx, e) {
			if err != nil {
				yield(around, err)
				return
			}
			areas := slices.DeleteFunc(c.Inhabited(around, e), func(a Area) bool { return seen[a] })
			slices.SortStableFunc(areas, func(a, b Area) int { return distance(a) - distance(b) })
			for _, area := range areas[:min(len(areas), probesPerLevel)] {
				seen[area] = true
				if !yield(area, nil) || len(seen) == mostSamples {
					return
				}
			}
		}
	}
}

// Home is the first of the Samples. found is false if e has no rows.
func (c *Catalog) Home(ctx context.Context, e *schema.Entity) (_ Area, found bool, _ error) {
	for area, err := range c.Samples(ctx, e) {
		return area, err == nil, err
	}
	return Area{}, false, nil
}
