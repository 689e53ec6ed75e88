package catalog

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// verdict answers "do the records of this entity belong to those of that one?".
//
// An engine may let a reference to another branch compile, and give that branch's first or last record.
// So a reference proves nothing until it has given some other.
type verdict int

const (
	// rejected by the compiler.
	rejected verdict = iota
	no
	// suspect has always given the first, or always the last, of several.
	suspect
	// alone has had only one to give, or nothing to give it to.
	alone
	yes
)

// refusal is the verdict of a reference that failed. An exception may have any cause, so it shows nothing more.
func refusal(err error) verdict {
	if runner.Rejected(err) {
		return rejected
	}
	return no
}

// link is a candidate for an entity's ancestor, with the verdict on it.
type link struct {
	entity, candidate *schema.Entity
	answer            verdict
}

// isStrict reports whether the engine has rejected a reference to an earlier branch, of areas or of records.
// Then one that compiled is to an ancestor. Any engine may reject a later branch, or a definition on an area.
func (d *discovery) isStrict(ofAreas bool) bool {
	return slices.ContainsFunc(d.rejections, func(l link) bool {
		applies := l.candidate.Area == ofAreas && (ofAreas || !l.entity.Selectable)
		return applies && d.Problem(l.entity) == nil && d.comesBefore(l.candidate, l.entity)
	})
}

// comesBefore reports whether a comes before b both in the engine's list and in a walk of the tree.
func (d *discovery) comesBefore(a, b *schema.Entity) bool {
	byListing := func(x, y *schema.Entity) int { return slices.Index(d.listed, x) - slices.Index(d.listed, y) }
	return byListing(a, b) < 0 && slices.CompareFunc(a.Path(), b.Path(), byListing) < 0
}

// settleDoubts refuses a tree that may be wrong. It is never guessed.
func (d *discovery) settleDoubts(ctx context.Context) error {
	for _, doubt := range d.doubts {
		e, candidate := doubt.entity, doubt.candidate
		if d.isStrict(candidate.Area) || d.Problem(e) != nil {
			continue
		}
		if doubt.answer == suspect {
			const format = "cannot tell whether %s lies below %s: its records always go with the first, or always " +
				"the last, %s of a %s, as those of another branch would. If they belong to %s, say `parents={%q: %q}`"
			above := candidate.Parent.Name
			return fault.New(fault.Schema, format,
				e.Name, candidate.Name, candidate.Name, above, above, e.Name, above)
		}
		if candidate.Area || d.given[e] != nil {
			continue
		}
		if err := d.requireAlwaysAlone(ctx, e, candidate); err != nil {
			return err
		}
	}
	return nil
}

// requireAlwaysAlone passes if the candidate nowhere has a sibling, or e no record: then no link can be false.
func (d *discovery) requireAlwaysAlone(ctx context.Context, e, candidate *schema.Entity) error {
	if _, found, err := d.Home(ctx, e); !found {
		return err
	}
	places := spc.Freq(spc.Number(candidate, candidate.Parent))
	cells, err := d.Runner.Cells(ctx, spc.Selection{}, "the numbers of "+candidate.Name, places)
	passed, fatal := runner.Passed(err)
	if fatal != nil || (passed && slices.Equal(cells.Dimensions[0].Ints, []int64{1})) {
		return fatal
	}
	const format = "cannot tell whether %s lies below %s or beside it: in the areas tried, each %s with such records " +
		"has only one %s. Say which: `parents={%q: %q}` or `parents={%q: %q}`"
	above := candidate.Parent.Name
	return fault.New(fault.Schema, format,
		e.Name, candidate.Name, above, candidate.Name, e.Name, candidate.Name, e.Name, above)
}

// testNumber asks the compiler alone. Numbering within an ancestor is known to work, so a refusal rules one out.
func (d *discovery) testNumber(ctx context.Context, area Area, e, candidate *schema.Entity) (bool, error) {
	subject := "the numbers of " + e.Name + " in " + candidate.Name
	_, err := d.Runner.Cells(ctx, d.Select(area), subject, spc.Freq(spc.Number(e, candidate)))
	return runner.Passed(err)
}

// testEmpty is the verdict on an entity that has no records.
func (d *discovery) testEmpty(ctx context.Context, e, candidate *schema.Entity) (verdict, error) {
	lowest := d.SelectableAbove(candidate)[0]
	canAsk := !e.Selectable && d.Rows(lowest) > 0 && (candidate.IsRecord() || candidate == lowest)
	if !canAsk {
		return alone, nil
	}
	if passed, err := d.testNumber(ctx, Area{Level: lowest}, e, candidate); !passed {
		return no, err
	}
	return alone, nil
}
