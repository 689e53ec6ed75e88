package catalog

import (
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// level holds the areas of one entity, in source order.
type level struct {
	local, codes []string
	rowOf        map[string]int // by what the key terms return
	selectable   bool
}

// Area is one row of an area entity, or the root's.
type Area struct {
	Level *schema.Entity
	Row   int
}

// Whole is the area that needs no selection.
func (c *Catalog) Whole() Area { return Area{Level: c.root} }

// Span is the area's one row.
func (a Area) Span() column.Span { return column.Span{Lo: a.Row, Hi: a.Row + 1} }

// Areas is the area as a request names it.
func (a Area) Areas() engine.Areas {
	return engine.Areas{Level: a.Level, Spans: []column.Span{a.Span()}}
}

// Selectable reports whether the engine can select every area of a level.
func (c *Catalog) Selectable(e *schema.Entity) bool {
	return c.levels[e] != nil && c.levels[e].selectable
}

// Select is the selection of an area.
func (c *Catalog) Select(a Area) spc.Selection {
	if a.Level.IsRoot() {
		return spc.Selection{}
	}
	return spc.Selection{Entity: a.Level.Name, Code: c.levels[a.Level].codes[a.Row]}
}

// Under returns the rows of e within an area. e is the area's entity or lies below it.
func (c *Catalog) Under(a Area, e *schema.Entity) column.Span {
	if e == a.Level {
		return a.Span()
	}
	above := c.Under(a, e.Parent.Scope())
	firsts := c.firsts[e]
	return column.Span{Lo: int(firsts[above.Lo]), Hi: int(firsts[above.Hi])}
}

// Cover is the smallest selectable area that holds some rows of an area entity.
func (c *Catalog) Cover(e *schema.Entity, rows column.Span) (Area, error) {
	for level := e; ; level = level.Parent {
		above, err := engine.Up(c, e, rows, level)
		if err != nil {
			return Area{}, err
		}
		oneSelectableArea := above.Len() == 1 && c.Selectable(level)
		if oneSelectableArea || level.IsRoot() {
			return Area{Level: level, Row: above.Lo}, nil
		}
	}
}

// Smallest returns the area of a level with the fewest rows of e, among those that have
// at least enough. If none has, it returns the one with the most.
func (c *Catalog) Smallest(level, e *schema.Entity, enough int) Area {
	best := Area{Level: level}
	bestRows := -1
	for row := range c.Rows(level) {
		area := Area{Level: level, Row: row}
		rows := c.Under(area, e).Len()
		nearerToEnough := bestRows < enough && rows > bestRows
		enoughAndSmaller := rows >= enough && rows < bestRows
		if nearerToEnough || enoughAndSmaller {
			best = area
			bestRows = rows
		}
	}
	return best
}

// SelectableAbove lists the levels that can be selected, from e's scope up to the root.
func (c *Catalog) SelectableAbove(e *schema.Entity) (levels []*schema.Entity) {
	for level := e.Scope(); level != nil; level = level.Parent {
		if c.Selectable(level) {
			levels = append(levels, level)
		}
	}
	return levels
}

// KeyTerms are the dimensions that tell, for a row of e, which row of area it lies in.
func (c *Catalog) KeyTerms(area, e *schema.Entity) (terms []spc.Term) {
	if c.Capabilities[engine.Cmpcode] && !area.IsRoot() {
		return []spc.Term{spc.Cmpcode(e, area, c.codeSize)}
	}
	for _, level := range area.Path()[1:] {
		terms = append(terms, spc.Stored(level.VariableNamed(level.CodeVariable)))
	}
	return terms
}

// RowAt finds the area that a cell names, in a table that holds the area's KeyTerms from dimension first on.
func (c *Catalog) RowAt(area *schema.Entity, cells *freq.Cells, first, cell int) (int, error) {
	key := c.keyAt(area, cells, first, cell)
	row, ok := c.levels[area].rowOf[key]
	if !ok {
		code := strings.ReplaceAll(key, keySeparator, "")
		return 0, fault.New(fault.Identity, "%s %q is not in the engine's own list of areas", area.Name, code)
	}
	return row, nil
}

const keySeparator = "\x00"

func (c *Catalog) keyAt(area *schema.Entity, cells *freq.Cells, first, cell int) string {
	parts := make([]string, len(area.Path())-1)
	if c.Capabilities[engine.Cmpcode] {
		parts = parts[:min(1, len(parts))]
	}
	for i := range parts {
		parts[i] = cells.Dimensions[first+i].Format(cell)
	}
	return strings.Join(parts, keySeparator)
}
