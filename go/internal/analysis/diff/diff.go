// Package diff says how two releases of a census differ. Either may be a database or a dataset.
//
// One pass over each side sums every table by area and by column. Only where the sums differ are rows compared.
package diff

import (
	"context"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/schema"
)

// Side is one of the two things compared.
type Side struct {
	scan.Source
	// SkipUnavailable treats a variable that cannot be read as one that the side lacks.
	SkipUnavailable bool
}

// Options adjust a comparison.
type Options struct {
	// RowsOnly leaves out labels, ranges and whatever else only describes the rows.
	RowsOnly bool `json:"rows_only"`
	// Examples shows one record's values for each variable that changed.
	Examples bool `json:"examples"`
	// Progress is told how many rows of a stage have been read.
	Progress func(stage string, done, total int64) `json:"-"`
}

var sideNames = [2]string{"A", "B"}

type comparison struct {
	Options
	sides  [2]Side
	report *Report
	// partial says that a side came through an engine that reveals only some of the dictionary.
	partial bool
	// unmatched names the tables whose keys mean something else on each side.
	unmatched []string
	// tallies has the rows by area of each table compared so far, by its entity in A.
	tallies map[*schema.Entity][2]*tally
	atlases map[*schema.Entity]*atlas
}

// entities is the same entity on each side.
type entities [2]*schema.Entity

// Compare finds every difference between two sources.
func Compare(ctx context.Context, sides [2]Side, options Options) (*Report, error) {
	c := &comparison{
		Options: options,
		sides:   sides,
		report:  newReport(),
		tallies: map[*schema.Entity][2]*tally{},
		atlases: map[*schema.Entity]*atlas{},
	}
	c.noteOrigins()
	for _, pair := range c.matchEntities() {
		if err := c.compareTable(ctx, pair); err != nil {
			return nil, err
		}
	}
	if len(c.unmatched) > 0 {
		const note = "These lie under other levels of area in B, so only their totals were compared: %s."
		c.note(note, strings.Join(c.unmatched, ", "))
	}
	c.report.Equal = c.report.size() == 0
	return c.report, nil
}

// matchEntities pairs the roots, whatever their names, and the rest by name. A parent comes before its children.
func (c *comparison) matchEntities() []entities {
	a := c.sides[0].Schema()
	b := c.sides[1].Schema()
	pairs := []entities{{a.Root(), b.Root()}}
	name := func(e *schema.Entity) string { return e.Name }
	for _, pair := range match(a.Entities[1:], b.Entities[1:], name, name, &c.report.Tables) {
		pairs = append(pairs, pair)
	}
	return pairs
}

// match pairs items by name, ignoring case, and lists the others as added or removed.
func match[T any](a, b []T, name, shown func(T) string, into *Members) (pairs [][2]T) {
	unmatched := map[string]T{}
	for _, item := range b {
		unmatched[strings.ToLower(name(item))] = item
	}
	for _, item := range a {
		key := strings.ToLower(name(item))
		if other, found := unmatched[key]; found {
			pairs = append(pairs, [2]T{item, other})
			delete(unmatched, key)
		} else {
			into.Removed = append(into.Removed, shown(item))
		}
	}
	for _, item := range b {
		if _, left := unmatched[strings.ToLower(name(item))]; left {
			into.Added = append(into.Added, shown(item))
		}
	}
	return pairs
}

// keyedAlike reports whether a key means the same on both sides: the areas above the rows are of the same levels.
func (pair entities) keyedAlike() bool {
	sameName := func(a, b *schema.Entity) bool { return strings.EqualFold(a.Name, b.Name) }
	return pair[0].Area == pair[1].Area &&
		slices.EqualFunc(pair[0].Scope().Path()[1:], pair[1].Scope().Path()[1:], sameName)
}

func (pair entities) scope() entities { return entities{pair[0].Scope(), pair[1].Scope()} }

func (pair entities) parent() entities { return entities{pair[0].Parent, pair[1].Parent} }

// meter returns a function that counts rows as read.
func (c *comparison) meter(stage string, total int64) func(rows int) {
	var done int64
	return func(rows int) {
		done += int64(rows)
		if c.Progress != nil {
			c.Progress(stage, done, total)
		}
	}
}
