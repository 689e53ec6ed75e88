package catalog

import (
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/base/fault"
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
	if err := c.ProbeDefines(ctx, top); err != nil {
		return err
	}
	rows, err := c.Count(ctx, spc.Selection{}, top)
	if fault.KindOf(err) == fault.SPCCompile {
		return Missing(Freq, err)
	}
	if c.Capabilities[Freq] = true; err != nil || top == c.root {
		return err
	}
	cells, err := c.Cells(ctx, spc.Selection{}, "the numbers of "+top.Name, spc.Freq(spc.Number(top, c.root)))
	if err == nil {
		_, err = cells.ByID(rows)
	}
	if fault.KindOf(err) == fault.Validation { // altered counts say nothing of NUMBER
		return fault.New(fault.Validation, "numbering %s: %w", top.Name, err)
	}
	if c.Capabilities[NumberRoot], err = runner.Passed(err); c.Capabilities[NumberRoot] {
		c.Capabilities[Number] = true
	}
	return err
}

// probeNumber runs once, on the first entity whose parent is not the root.
func (c *Catalog) probeNumber(ctx context.Context, e *schema.Entity) error {
	if c.Capabilities[Number] || e.Parent.IsRoot() {
		return nil
	}
	_, err := c.Cells(ctx, c.Select(c.probeAreas(e.Parent, e.Parent)[0]), "the numbers of "+e.Name, spc.Freq(spc.Number(e, e.Parent)))
	if fault.KindOf(err) == fault.SPCCompile {
		return Missing(Number, err)
	}
	c.Capabilities[Number] = true
	return err
}

// probeCmpcode runs once, on the first selectable entity.
func (c *Catalog) probeCmpcode(ctx context.Context, e *schema.Entity) error {
	if _, probed := c.Capabilities[Cmpcode]; probed {
		return nil
	}
	cells, err := c.Cells(ctx, spc.Selection{}, "the codes of "+e.Name, spc.Freq(spc.Cmpcode(e, e, c.codeSize)))
	passed, err := runner.Passed(err)
	c.Capabilities[Cmpcode] = passed && len(cells.Dimensions[0].Bytes) > 0
	return err
}

// probeSelection checks that selecting an area of this level yields that area and no other.
func (c *Catalog) probeSelection(ctx context.Context, e *schema.Entity) error {
	l := c.levels[e]
	if len(l.codes) == 0 || slices.ContainsFunc(l.codes, func(code string) bool { return !spc.Quotable(code) }) {
		return nil
	}
	area := Area{e, len(l.codes) - 1}
	cells, err := c.Cells(ctx, c.Select(area), "the code of "+e.Name, spc.Freq(c.KeyTerms(e, e)...))
	passed, err := runner.Passed(err)
	if passed && cells.Total() == 1 {
		row, unknown := c.RowAt(e, cells, 0, 0)
		l.selectable = unknown == nil && row == area.Row
	}
	first := l.selectable && !c.Capabilities[Selection]
	if c.Capabilities[Selection] = c.Capabilities[Selection] || l.selectable; first {
		return c.ProbeSeveralTables(ctx, c.Select(area), e)
	}
	return err
}

func (c *Catalog) finishProbes(ctx context.Context, entities []*schema.Entity) error {
	switch selects, probed := c.Capabilities[Selection]; {
	case !probed:
		return c.ProbeSeveralTables(ctx, spc.Selection{}, entities[min(1, len(entities)-1)])
	case !selects:
		return Missing(Selection, errors.New("SELECTION did not yield the area that it named, at any level"))
	}
	return nil
}
