package catalog

import (
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// verdict answers "do the records of this entity inherit from that one?".
type verdict int

const (
	rejected verdict = iota // by the compiler
	no
	undecided // for want of records
	yes
)

// findParent returns the deepest placed entity that e inherits from. It assumes nothing of the
// list's order beyond parents coming before their children, and checks even that.
func (c *Catalog) findParent(ctx context.Context, e *schema.Entity, placed []*schema.Entity) (*schema.Entity, error) {
	candidates := slices.Clone(placed[1:])
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b *schema.Entity) int { return len(b.Path()) - len(a.Path()) })
	for _, candidate := range candidates {
		if c.Unreadable[candidate] != "" {
			return nil, askForParents(e, "it may lie below %s, which cannot be read", candidate.Name)
		}
	}
	parent := c.root
	for _, candidate := range candidates {
		above, err := c.liesAbove(ctx, candidate, e)
		if err != nil {
			return nil, err
		}
		if above {
			parent = candidate
			break
		}
	}
	if parent.IsRoot() && len(candidates) > 0 {
		if err := c.requireInheritance(ctx, e); err != nil {
			return nil, err
		}
	}
	for _, sibling := range parent.Children {
		below, _, err := c.inherits(ctx, sibling, e, c.root, c.probeAreas(parent, sibling))
		if err != nil {
			return nil, err
		}
		if below == yes {
			return nil, askForParents(sibling, "it seems to lie below %s, which the engine lists after it", e.Name)
		}
	}
	return parent, nil
}

func (c *Catalog) liesAbove(ctx context.Context, candidate, e *schema.Entity) (bool, error) {
	var area Area
	isNo := func(v verdict) bool { return v == no }
	forward, err := askAgainIf(e, isNo, func() (v verdict, err error) {
		v, area, err = c.inherits(ctx, e, candidate, candidate.Parent, c.probeAreas(candidate, candidate))
		return v, err
	})
	if errors.Is(err, worker.ErrNoAnswer) {
		return false, fault.New(fault.Engine, "%w\nThis was a probe for the parent of %s; "+
			"naming it in `parents` avoids the probe", err, e.Name)
	}
	if err != nil || forward == rejected {
		return false, err
	}
	// The control: an engine that lets anything inherit from anything proves nothing.
	backward, _, err := c.inherits(ctx, candidate, e, c.root, []Area{area})
	switch {
	case err != nil && !errors.Is(err, worker.ErrNoAnswer): // dying of a bad reference is not inheriting
		return false, err
	case forward == no && backward == rejected:
		return false, askForParents(e,
			"the compiler takes %s for its ancestor, but some records inherit nothing from there", candidate.Name)
	case forward == no:
		return false, nil
	case backward == yes:
		return false, askForParents(e, "the engine lets it and %s inherit from each other", candidate.Name)
	case forward == undecided && backward != rejected:
		return false, askForParents(e, "it has no records to test with")
	case backward != rejected:
		if err := c.ruleOutLeftovers(ctx, candidate, e); err != nil {
			return false, err
		}
	}
	c.Capabilities[engine.InheritedDefine] = true
	return true, nil
}

// ruleOutLeftovers is for an engine that compiles references across branches. Such a reference may
// yield whatever the last record visited left behind, so some heir must belong to one that is not last.
func (c *Catalog) ruleOutLeftovers(ctx context.Context, candidate, e *schema.Entity) (doubt error) {
	for _, area := range c.probeAreas(candidate.Parent, candidate) {
		rows := c.Under(area, candidate).Len()
		if rows < 2 || rows > runner.RowsPerProgram/4 || !c.CanNumberWithin(area.Level) {
			continue
		}
		id := spc.Number(candidate, area.Level)
		placeByID := spc.Freq(id, spc.Number(candidate, candidate.Parent))
		places, err := c.Runner.Cells(ctx, c.Select(area), "the numbers of "+candidate.Name, placeByID)
		if err != nil {
			return err
		}
		cellOf, err := places.ByID(rows)
		if err != nil {
			return err
		}
		// IDs count from 1, so cellOf[id] is the next record's. It is a sibling unless its place restarts at 1.
		hasYoungerSibling := func(id int64) bool {
			hasNext := id > 0 && id < int64(rows)
			return hasNext && places.Dimensions[1].Ints[cellOf[id]] > 1
		}
		marks, err := c.inheritedMarks(ctx, area, e, candidate, id)
		if err != nil || slices.ContainsFunc(marks.Dimensions[0].Ints, hasYoungerSibling) {
			return err
		}
		if slices.ContainsFunc(places.Dimensions[0].Ints, hasYoungerSibling) {
			doubt = askForParents(e,
				"its records all follow the last %s of a group, as those of another branch would", candidate.Name)
		}
	}
	return doubt
}

// confirmParent checks the user's word as far as one probe can.
func (c *Catalog) confirmParent(ctx context.Context, e, parent *schema.Entity) error {
	if parent.IsRoot() {
		return nil
	}
	forward, _, err := c.inherits(ctx, e, parent, parent.Parent, c.probeAreas(parent, parent))
	if err == nil && forward <= no {
		return fault.New(fault.Schema, "parents says that %s lies below %s, "+
			"but its records do not inherit from that entity; correct parents", e.Name, parent.Name)
	}
	c.Capabilities[engine.InheritedDefine] = true
	return err
}

// requireInheritance keeps an engine that inherits nothing from passing for a flat database.
func (c *Catalog) requireInheritance(ctx context.Context, e *schema.Entity) error {
	if c.Capabilities[engine.InheritedDefine] {
		return nil
	}
	fromRoot, _, err := c.inherits(ctx, e, c.root, c.root, []Area{c.Whole()})
	if err == nil && fromRoot <= no {
		return Missing(engine.InheritedDefine, errors.New(e.Name+" inherits from no entity"))
	}
	c.Capabilities[engine.InheritedDefine] = true
	return err
}

// probeAreas lists ever larger areas at or above an entity, each with rows of holding, up to the whole database.
func (c *Catalog) probeAreas(above, holding *schema.Entity) (areas []Area) {
	for _, level := range c.SelectableAbove(above) {
		areas = append(areas, c.Smallest(level, holding, 50), c.Smallest(level, holding, 2000))
	}
	return slices.Compact(areas)
}

// inherits marks the records of owner, copies the mark to heir, and looks for one on every record of heir.
// The mark is the number within scope or, if that is the root, a constant.
// It answers from the first of the areas in which heir has any.
func (c *Catalog) inherits(
	ctx context.Context, heir, owner, scope *schema.Entity, areas []Area,
) (verdict, Area, error) {
	mark := spc.Number(owner, scope)
	if scope.IsRoot() {
		mark = spc.Constant(owner, 1)
	}
	for _, area := range areas {
		answer, err := c.inheritsIn(ctx, area, heir, owner, mark)
		if err != nil || answer != undecided {
			return answer, area, err
		}
	}
	return undecided, areas[len(areas)-1], nil
}

func (c *Catalog) inheritsIn(
	ctx context.Context, area Area, heir, owner *schema.Entity, mark spc.Term,
) (verdict, error) {
	cells, err := c.inheritedMarks(ctx, area, heir, owner, mark)
	switch {
	case fault.KindOf(err) == fault.SPCCompile:
		return rejected, nil
	case runner.Refused(err):
		return no, nil
	case err != nil:
		return no, err
	case lacksAMark(&cells.Dimensions[0]):
		return no, nil
	}
	rows, err := c.Runner.Count(ctx, c.Select(area), heir)
	switch {
	case err != nil:
		return no, err
	case rows == 0:
		return undecided, nil
	case cells.Total() == 0:
		return no, nil
	}
	if err := cells.CheckTotal(rows); err != nil {
		return no, fault.New(fault.Validation, "linking %s to %s in %s: %w", heir.Name, owner.Name, c.Select(area), err)
	}
	return yes, nil
}

// inheritedMarks tabulates, over the records of heir, their copies of a term of owner.
func (c *Catalog) inheritedMarks(
	ctx context.Context, area Area, heir, owner *schema.Entity, mark spc.Term,
) (*freq.Cells, error) {
	subject := "the link from " + heir.Name + " to " + owner.Name
	return c.Runner.Cells(ctx, c.Select(area), subject, spc.Freq(mark.InheritedBy(heir)))
}

func lacksAMark(marks *column.Values) bool {
	isNull := func(state column.State) bool { return state != column.Valid }
	isUnset := func(mark int64) bool { return mark < 1 }
	return slices.ContainsFunc(marks.States, isNull) || slices.ContainsFunc(marks.Ints, isUnset)
}
