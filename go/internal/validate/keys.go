package validate

import (
	"bytes"
	"strconv"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// checkSpelling reads each column of keys, and checks that every key is its scope's code and its number.
// It spells them in its own way, and not as the writer does.
func (r *run) checkSpelling(g *rowGroup) error {
	for e := g.entity(); e.IsRecord(); e = e.Parent {
		col := g.file.Find(layout.Key, e)
		into := &g.generated[col]
		if g.passSplitKeys(col, e) {
			into.found = foundColumn{keys: &into.keys}
			continue
		}
		if err := g.file.ReadGroup(&g.decoder, g.index, col, false, &into.vector); err != nil {
			return err
		}
		into.found = foundColumn{vector: &into.vector}
		r.compareKeys(g, e, &into.vector)
	}
	return nil
}

// keyStart is what comes before the number in the keys of a scope, in buffer's memory if it fits.
func keyStart(buffer []byte, code string) []byte {
	start := append(buffer[:0], code...)
	if code != "" {
		start = append(start, ':')
	}
	return start
}

func (r *run) compareKeys(g *rowGroup, e *schema.Entity, stored *column.Vector) {
	c := checkParents
	if e == g.entity() {
		c = checkKeys
	}
	seq := g.numbersOf(layout.Seq, e)
	for area, rows := range g.eachArea {
		due := keyStart(nil, area.codeAt(depthOf(e.Scope())))
		start := len(due)
		for row := rows.Lo; row < rows.Hi; row++ {
			due = strconv.AppendInt(due[:start], seq[row], 10)
			key := stored.Values.Text(stored.Entry(row))
			if !bytes.Equal(key, due) {
				const format = "row %d has the %s key %q, but its area and number give %q"
				r.failAt(c, g.file.Path, format, g.rowNumber(row), e.Name, key, due)
			}
		}
	}
}

// passSplitKeys is a quick way to pass keys that are stored as rxdb stores them, as prefixes and suffixes.
// Where it says no, they are spelled and compared row by row. Where it says yes, it has listed them for hashing.
func (g *rowGroup) passSplitKeys(col int, e *schema.Entity) bool {
	stored, err := g.file.ReadSplit(&g.decoder, g.index, col)
	if err != nil {
		return false
	}
	keys := &g.generated[col].keys
	keys.Reset(len(g.areas))
	reader := splitReader{SplitTexts: *stored}
	seq := g.numbersOf(layout.Seq, e)
	depth := depthOf(e.Scope())
	var start []byte
	for area, rows := range g.eachArea {
		code := area.codeAt(depth)
		start = keyStart(start, code)
		if !reader.nextAre(start, seq[rows.Lo:rows.Hi]) {
			return false
		}
		keys.Append(start[:len(code)], seq[rows.Lo:rows.Hi])
	}
	return true
}
