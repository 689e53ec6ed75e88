package catalog

import (
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	// observedCodeSize is the SIZE with which @cmpcode is known to run.
	observedCodeSize = 16
	// largestCodeSize is for codes that the observed size may cut.
	largestCodeSize = 255
)

// Key is the dimensions that tell in which area of some level a row lies.
type Key struct {
	Terms []spc.Term

	catalog *Catalog
	level   *schema.Entity
	// A key of stored codes has a term for each of these levels. The codes above them are prefix.
	stored []*schema.Entity
	prefix string
}

// KeyOf makes the key to the areas of a level, for rows of e that all lie in a known area above that level.
func (c *Catalog) KeyOf(style fallback.Style, e, level *schema.Entity, known Area) Key {
	k := Key{catalog: c, level: level}
	below := level.Path()[len(known.Level.Path()):]
	lacksVariable := func(level *schema.Entity) bool { return codeVariable(level) == nil }
	if len(below) > 0 && (!style.StoredCodes || slices.ContainsFunc(below, lacksVariable)) {
		k.Terms = []spc.Term{spc.Cmpcode(e, level, c.codeSize(level))}
		return k
	}
	k.stored = below
	k.prefix = c.code(known)
	for _, level := range below {
		k.Terms = append(k.Terms, spc.Stored(codeVariable(level)))
	}
	return k
}

// WitnessedKey also has the code of the selected area itself, which shows a selection that was not applied.
func (c *Catalog) WitnessedKey(style fallback.Style, e, level *schema.Entity, selected Area) Key {
	if !selected.Level.IsRoot() {
		selected = c.Above(selected, selected.Level.Parent)
	}
	return c.KeyOf(style, e, level, selected)
}

func (c *Catalog) codeSize(level *schema.Entity) int {
	if c.of[level].Level.LongCodes {
		return largestCodeSize
	}
	return observedCodeSize
}

// Row finds the area that a cell names, in a table that has the key's terms from dimension first on.
func (k Key) Row(cells *freq.Cells, first, cell int) (int, error) {
	code := k.prefix
	for i := range k.Terms {
		part := cells.Dimensions[first+i].Format(cell)
		if k.stored != nil {
			part = k.catalog.of[k.stored[i]].Level.pad(part)
		}
		code += part
	}
	row, ok := k.catalog.of[k.level].Level.rowOf[strings.TrimRight(code, " ")]
	if !ok {
		return 0, fault.New(fault.Identity, "%s %q is not in the engine's own list of areas", k.level.Name, code)
	}
	return row, nil
}

// RowAmong is Row less the first of some rows, among which the area must be.
func (k Key) RowAmong(rows column.Span, cells *freq.Cells, first, cell int) (int, error) {
	row, err := k.Row(cells, first, cell)
	if err == nil && (row < rows.Lo || row >= rows.Hi) {
		outside := k.catalog.Select(Area{Level: k.level, Row: row})
		err = fault.New(fault.Identity, "the table has records of %s, which was not selected", outside)
	}
	return row - rows.Lo, err
}
