package catalog

import (
	"slices"
	"strings"
	"unicode/utf8"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// level holds the areas of one entity.
type level struct {
	// Local has each area's own code, which the engine may give without its padding.
	Local []string
	// Firsts has the first row under each parent, and then the number of rows.
	Firsts  []uint32
	Width   int
	Numeric bool
	// LongCodes says that a full code fills the usual size of @cmpcode.
	LongCodes bool
	// InSourceOrder is false if the areas of one parent are in the order of their codes.
	Selectable, InSourceOrder bool

	codes []string
	rowOf map[string]int // by full code, less any spaces at its end
}

// pad gives a code its full width: text with spaces, and a number with zeros.
func (l *level) pad(code string) string {
	lacking := max(0, l.Width-utf8.RuneCountInString(code))
	if l.Numeric {
		return strings.Repeat("0", lacking) + code
	}
	return code + strings.Repeat(" ", lacking)
}

// setLevel makes e an area entity with these rows.
func (c *Catalog) setLevel(e *schema.Entity, l *level) {
	c.of[e].Level = l
	e.Area = !e.IsRoot()
	e.Rows = new(int64(len(l.Local)))
	c.spell(e)
}

// spell composes the full codes of a level and of those below it, at their present widths.
func (c *Catalog) spell(e *schema.Entity) {
	l := c.of[e].Level
	l.codes = make([]string, len(l.Local))
	l.rowOf = make(map[string]int, len(l.Local))
	for row, local := range l.Local {
		if !e.IsRoot() {
			parent := c.Above(Area{Level: e, Row: row}, e.Parent)
			l.codes[row] = c.code(parent) + l.pad(local)
		}
		l.rowOf[strings.TrimRight(l.codes[row], " ")] = row
	}
	for _, child := range e.Children {
		if child.Area {
			c.spell(child)
		}
	}
}

// Area is one row of an area entity, or the root's.
type Area struct {
	Level *schema.Entity
	Row   int
}

// Whole is the area that needs no selection.
func (c *Catalog) Whole() Area { return Area{Level: c.root()} }

// Span is the area's one row.
func (a Area) Span() column.Span { return column.Span{Lo: a.Row, Hi: a.Row + 1} }

// Areas is the area as a request names it.
func (a Area) Areas() engine.Areas {
	return engine.Areas{Level: a.Level, Spans: []column.Span{a.Span()}}
}

// Each lists some rows of a level.
func Each(level *schema.Entity, spans ...column.Span) (areas []Area) {
	for _, span := range spans {
		for row := span.Lo; row < span.Hi; row++ {
			areas = append(areas, Area{Level: level, Row: row})
		}
	}
	return areas
}

func (c *Catalog) code(a Area) string { return c.of[a.Level].Level.codes[a.Row] }

// Selectable reports whether the engine can select every area of a level.
func (c *Catalog) Selectable(e *schema.Entity) bool {
	return c.of[e].Level != nil && c.of[e].Level.Selectable
}

// Select is the selection of an area.
func (c *Catalog) Select(a Area) spc.Selection {
	if a.Level.IsRoot() {
		return spc.Selection{}
	}
	return spc.Selection{Entity: a.Level.Name, Code: c.code(a)}
}

// Under returns the rows within an area of its own level or of one below.
func (c *Catalog) Under(a Area, level *schema.Entity) column.Span {
	if level == a.Level {
		return a.Span()
	}
	above := c.Under(a, level.Parent)
	firsts := c.of[level].Level.Firsts
	return column.Span{Lo: int(firsts[above.Lo]), Hi: int(firsts[above.Hi])}
}

// Above returns the area of a level that holds another.
func (c *Catalog) Above(a Area, level *schema.Entity) Area {
	for a.Level != level {
		ends := c.of[a.Level].Level.Firsts[1:]
		parent, _ := slices.BinarySearch(ends, uint32(a.Row+1))
		a = Area{Level: a.Level.Parent, Row: parent}
	}
	return a
}

// siblings returns the rows of an area's level that have its parent.
func (c *Catalog) siblings(a Area) column.Span { return c.Under(c.Above(a, a.Level.Parent), a.Level) }

// Cover is the smallest selectable area that holds some rows of an area entity.
func (c *Catalog) Cover(e *schema.Entity, rows column.Span) Area {
	for _, level := range c.SelectableAbove(e) {
		first := c.Above(Area{Level: e, Row: rows.Lo}, level)
		if first == c.Above(Area{Level: e, Row: rows.Hi - 1}, level) {
			return first
		}
	}
	return c.Whole()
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

// NextLevel is the highest selectable level below another on the way to e, or nil.
func (c *Catalog) NextLevel(above, e *schema.Entity) *schema.Entity {
	for _, level := range slices.Backward(c.SelectableAbove(e)) {
		if level != above && above.Contains(level) {
			return level
		}
	}
	return nil
}

// InSourceOrder reports whether the rows of a level, within an area above, are known to be in the engine's order.
func (c *Catalog) InSourceOrder(above, level *schema.Entity) bool {
	for ; level != above; level = level.Parent {
		if !c.of[level].Level.InSourceOrder {
			return false
		}
	}
	return true
}

// Accumulate turns counts, which follow a leading zero, into offsets.
func Accumulate(counts []uint32) []uint32 {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
	return counts
}
