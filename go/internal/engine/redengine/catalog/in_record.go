package catalog

import (
	"context"
	"errors"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// kinship is what the engine says, in one small area, of the link from an entity to a candidate for its parent.
// The candidate's own parent is known to be above both.
type kinship struct {
	// parents names the parent of each of the candidate's records, in the order of their IDs.
	parents []string
	// Whether some heir goes with a record that is not the first of its parent's, or not the last.
	notFirst, notLast bool
}

// testRecord has e inherit the IDs of a candidate, in a few small areas, until the IDs prove something.
func (d *discovery) testRecord(ctx context.Context, e, candidate *schema.Entity) (verdict, error) {
	var k kinship
	var tooLarge error
	tried := 0
	for area, err := range d.Samples(ctx, e) {
		if err != nil {
			return no, cannotRead(err)
		}
		answer, err := d.inherit(ctx, area, e, candidate, &k)
		if runner.Thrown(err) {
			tooLarge = err
			continue
		}
		if err != nil || answer != alone {
			return answer, err
		}
		tried++
		if tried > 1 {
			continue
		}
		if passed, err := d.testNumber(ctx, area, e, candidate); !passed {
			return no, err
		}
	}
	switch {
	case k.notFirst || k.notLast:
		return suspect, nil
	case tried > 0:
		return alone, nil
	case tooLarge != nil:
		return no, cannotRead(tooLarge)
	}
	return d.testEmpty(ctx, e, candidate)
}

// inherit adds one area's evidence to k. Its error is about the candidate's own table, or is no answer at all.
func (d *discovery) inherit(
	ctx context.Context, area Area, e, candidate *schema.Entity, k *kinship,
) (verdict, error) {
	if err := d.Count(ctx, area.Areas(), candidate); err != nil || d.Records(area, candidate) == 0 {
		return no, err
	}
	k.parents = nil
	err := d.Runner.Run(ctx, d.Select(area), d.familiesTask(area, candidate, k), d.heirsTask(area, e, candidate, k))
	switch {
	case k.parents == nil && runner.Rejected(err):
		return no, d.Missing(engine.Number, err)
	case k.parents == nil:
		return no, d.Diagnose(ctx, area, candidate, err)
	case runner.Rejected(err) || runner.Thrown(err):
		return refusal(err), d.requireInheritance(ctx, area, e, candidate, err)
	case errors.Is(err, freq.ErrMiscount) || (err != nil && !runner.Refused(err)):
		return no, d.Diagnose(ctx, area, e, err)
	case err != nil:
		return no, nil
	}
	d.Capabilities[engine.InheritedDefine] = true
	if k.notFirst && k.notLast {
		return yes, nil
	}
	return alone, nil
}

// requireInheritance keeps an engine that inherits nothing from passing for a flat database.
func (d *discovery) requireInheritance(ctx context.Context, area Area, e, candidate *schema.Entity, cause error) error {
	if d.Capabilities[engine.InheritedDefine] {
		return nil
	}
	isAncestor, err := d.testNumber(ctx, area, e, candidate)
	if isAncestor {
		return d.Missing(engine.InheritedDefine, cause)
	}
	return err
}

// parentTerms tell, for a row of e, under which row of an ancestor it lies.
func (d *discovery) parentTerms(area Area, e, ancestor *schema.Entity) []spc.Term {
	if ancestor.IsRecord() {
		return []spc.Term{spc.Number(ancestor, area.Level).InheritedBy(e)}
	}
	return d.KeyOf(d.style(), e, ancestor, area).Terms
}

// parentAt joins a cell's values after the first.
func parentAt(cells *freq.Cells, cell int) (name string) {
	for i := range cells.Dimensions[1:] {
		name += cells.Dimensions[i+1].Describe(cell) + "\x00"
	}
	return name
}

func (d *discovery) familiesTask(area Area, candidate *schema.Entity, k *kinship) runner.Task {
	id := spc.Number(candidate, area.Level)
	return runner.Task{
		Tabulation: spc.Freq(append([]spc.Term{id}, d.parentTerms(area, candidate, candidate.Parent)...)...),
		Subject:    "the parents of " + candidate.Name,
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(d.Records(area, candidate))
			for _, cell := range cellOf {
				k.parents = append(k.parents, parentAt(cells, int(cell)))
			}
			return err
		},
	}
}

// heirsTask passes if every record of e inherits the ID of a candidate that has the same parent as itself.
func (d *discovery) heirsTask(area Area, e, candidate *schema.Entity, k *kinship) runner.Task {
	id := spc.Number(candidate, area.Level).InheritedBy(e)
	return runner.Task{
		Tabulation: spc.Freq(append([]spc.Term{id}, d.parentTerms(area, e, candidate.Parent)...)...),
		Subject:    "the link from " + e.Name + " to " + candidate.Name,
		Use: func(cells *freq.Cells) error {
			ids := &cells.Dimensions[0]
			found := *k
			for cell, id := range ids.Ints {
				exists := ids.State(cell) == column.Valid && 1 <= id && id <= int64(len(k.parents))
				if !exists || k.parents[id-1] != parentAt(cells, cell) {
					return fault.New(fault.Identity, "a record inherits from none of its own parent's")
				}
				found.note(int(id - 1))
			}
			if err := cells.CheckTotal(d.Records(area, e)); err != nil {
				return err
			}
			*k = found
			return nil
		},
	}
}

// note takes in that a row of the candidate has heirs.
func (k *kinship) note(row int) {
	parent := k.parents[row]
	k.notFirst = k.notFirst || (row > 0 && k.parents[row-1] == parent)
	k.notLast = k.notLast || (row+1 < len(k.parents) && k.parents[row+1] == parent)
}
