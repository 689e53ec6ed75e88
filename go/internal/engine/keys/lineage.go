package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// lineage is how some rows of an entity hang from their ancestors. It reads each entity's offsets once.
type lineage struct {
	tree   engine.Tree
	levels map[*schema.Entity]*level
}

// level is what is known of the entity or of an ancestor.
type level struct {
	// rows are those that the entity's hang from. They are empty until they are found.
	rows column.Span
	// offsets are where the children of each row of the level above start, or nil.
	offsets, buffer []uint32
	codes           *column.Values
}

func (l *lineage) reset(tree engine.Tree, e *schema.Entity, rows column.Span) {
	l.tree = tree
	for _, known := range l.levels {
		*known = level{buffer: known.buffer}
	}
	l.level(e).rows = rows
}

func (l *lineage) level(e *schema.Entity) *level {
	if l.levels == nil {
		l.levels = map[*schema.Entity]*level{}
	}
	if l.levels[e] == nil {
		l.levels[e] = &level{}
	}
	return l.levels[e]
}

// span is the rows of an ancestor of e that the rows of e hang from.
func (l *lineage) span(e, ancestor *schema.Entity) (_ column.Span, err error) {
	for ; e != ancestor && err == nil; e = e.Parent {
		if above := l.level(e.Parent); above.rows.Len() == 0 {
			above.rows, err = engine.Up(l.tree, e, l.level(e).rows, e.Parent)
		}
	}
	return l.level(ancestor).rows, err
}

// codes returns the full codes of an area's rows, which have been found.
func (l *lineage) codes(area *schema.Entity) (_ *column.Values, err error) {
	known := l.level(area)
	if known.codes == nil {
		known.codes, err = engine.Codes(l.tree, area, known.rows)
	}
	return known.codes, err
}

func (l *lineage) offsets(e *schema.Entity) (_ []uint32, err error) {
	known := l.level(e)
	if known.offsets == nil {
		parents := l.level(e.Parent).rows
		known.buffer = column.Resize(known.buffer, parents.Len()+1)
		known.offsets, err = l.tree.Offsets(e, parents, known.buffer)
	}
	return known.offsets, err
}

// bounds returns where the rows of e under each row of an ancestor start, and then where the last end.
// They count from the first of e's own span, and stay within it. The result is in buffer's memory if it fits.
func (l *lineage) bounds(buffer []uint32, ancestor, e *schema.Entity) ([]uint32, error) {
	owners, err := l.span(e, ancestor)
	if err != nil {
		return nil, err
	}
	bounds := column.Resize(buffer, owners.Len()+1)
	for i := range bounds {
		bounds[i] = uint32(i)
	}
	for _, below := range e.Path()[len(ancestor.Path()):] {
		offsets, err := l.offsets(below)
		if err != nil {
			return nil, err
		}
		rows := l.level(below).rows
		for i, parent := range bounds {
			bounds[i] = offsets[parent] - uint32(rows.Lo)
		}
		// Only the first and the last owner can have rows outside the span.
		bounds[0] = 0
		bounds[owners.Len()] = uint32(rows.Len())
	}
	return bounds, nil
}

// owners gives each row the number of its owner, from the owners' bounds.
func owners(buffer, bounds []uint32) []uint32 {
	link := column.Resize(buffer, int(bounds[len(bounds)-1]))
	// Marking the starts and summing has no branch to mispredict on households of random size.
	clear(link)
	for _, first := range bounds[1 : len(bounds)-1] {
		link[first]++
	}
	var owner uint32
	for i, starts := range link {
		owner += starts
		link[i] = owner
	}
	return link
}

// longRuns reports whether owners have so many rows that it pays to handle them one owner at a time.
func longRuns(bounds []uint32) bool { return int(bounds[len(bounds)-1]) > 32*len(bounds) }
