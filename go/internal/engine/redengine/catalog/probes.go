package catalog

import (
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// CanNumberWithin reports whether NUMBER works with this scope.
func (c *Catalog) CanNumberWithin(scope *schema.Entity) bool {
	return !scope.IsRoot() || c.Capabilities[NumberRoot]
}

// probeBasics runs the probes that need no tree. top is the first entity below the root.
func (c *Catalog) probeBasics(ctx context.Context, top *schema.Entity) error {
	if err := c.Runner.ProbeDefines(ctx, top); err != nil {
		return err
	}
	rows, err := c.Runner.Count(ctx, spc.Selection{}, top)
	if fault.KindOf(err) == fault.SPCCompile {
		return Missing(engine.Freq, err)
	}
	c.Capabilities[engine.Freq] = true
	if err != nil || top == c.root {
		return err
	}
	cells, err := c.Runner.Cells(ctx, spc.Selection{}, "the numbers of "+top.Name, spc.Freq(spc.Number(top, c.root)))
	if err == nil {
		_, err = cells.ByID(rows)
	}
	if fault.KindOf(err) == fault.Validation { // altered counts say nothing of NUMBER
		return fault.New(fault.Validation, "numbering %s: %w", top.Name, err)
	}
	passed, err := runner.Passed(err)
	c.Capabilities[NumberRoot] = passed
	if passed {
		c.Capabilities[engine.Number] = true
	}
	return err
}

// probeNumber runs once, on the first entity whose parent is not the root.
func (c *Catalog) probeNumber(ctx context.Context, e *schema.Entity) error {
	if c.Capabilities[engine.Number] || e.Parent.IsRoot() {
		return nil
	}
	smallest := c.probeAreas(e.Parent, e.Parent)[0]
	_, err := c.Runner.Cells(ctx, c.Select(smallest), "the numbers of "+e.Name, spc.Freq(spc.Number(e, e.Parent)))
	if fault.KindOf(err) == fault.SPCCompile {
		return Missing(engine.Number, err)
	}
	c.Capabilities[engine.Number] = true
	return err
}

// probeCmpcode runs once, on the first selectable entity.
func (c *Catalog) probeCmpcode(ctx context.Context, e *schema.Entity) error {
	if _, probed := c.Capabilities[engine.Cmpcode]; probed {
		return nil
	}
	cells, err := c.Runner.Cells(ctx, spc.Selection{}, "the codes of "+e.Name, spc.Freq(spc.Cmpcode(e, e, c.codeSize)))
	passed, err := runner.Passed(err)
	c.Capabilities[engine.Cmpcode] = passed && len(cells.Dimensions[0].Bytes) > 0
	return err
}

// probeSelection checks that selecting an area of this level yields that area and no other.
func (c *Catalog) probeSelection(ctx context.Context, e *schema.Entity) error {
	l := c.levels[e]
	needsEscaping := func(code string) bool { return !spc.Quotable(code) }
	if len(l.codes) == 0 || slices.ContainsFunc(l.codes, needsEscaping) {
		return nil
	}
	area := Area{Level: e, Row: len(l.codes) - 1}
	cells, err := c.Runner.Cells(ctx, c.Select(area), "the code of "+e.Name, spc.Freq(c.KeyTerms(e, e)...))
	passed, err := runner.Passed(err)
	if passed && cells.Total() == 1 {
		row, unknown := c.RowAt(e, cells, 0, 0)
		l.selectable = unknown == nil && row == area.Row
	}
	selectedBefore := c.Capabilities[engine.Selection]
	c.Capabilities[engine.Selection] = selectedBefore || l.selectable
	if l.selectable && !selectedBefore {
		return c.Runner.ProbeSeveralTables(ctx, c.Select(area), e)
	}
	return err
}

func (c *Catalog) finishProbes(ctx context.Context, entities []*schema.Entity) error {
	selects, probed := c.Capabilities[engine.Selection]
	switch {
	case !probed:
		return c.Runner.ProbeSeveralTables(ctx, spc.Selection{}, topEntity(entities))
	case !selects:
		return Missing(engine.Selection, errors.New("SELECTION did not yield the area that it named, at any level"))
	}
	return nil
}
