package validate

import (
	"bytes"
	"slices"

	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// position is where a record stands. Its seq is 0 before an area's first row.
type position struct {
	area                string
	seq, parentSeq, pos int64
}

// checkStep checks that a record follows on from the one before. Numbers that
// count up from 1 in each scope make keys both unique and contiguous.
func (r *run) checkStep(file *dataset.File, rowNumber int, before, now position) {
	if now.area != before.area {
		before = position{}
	}
	if now.seq != before.seq+1 {
		const format = "row %d has the number %d where %d is due: a record is doubled, missing or out of order"
		r.failAt(checkKeys, file.Path, format, rowNumber, now.seq, before.seq+1)
	}
	if file.Parent == nil {
		return
	}
	if now.parentSeq != before.parentSeq {
		before.pos = 0
	}
	if now.parentSeq < before.parentSeq || now.pos != before.pos+1 {
		const format = "row %d is number %d under parent %d, which does not follow from the row before"
		r.failAt(checkParents, file.Path, format, rowNumber, now.pos, now.parentSeq)
	}
}

// checkGroupKeys checks the keys and numbers of one row group of records. Its first
// step depends on the group before, so the caller checks that with the positions returned.
func (r *run) checkGroupKeys(g *rowGroup) (first, last position) {
	e := g.entity()
	for owner := e; owner.IsRecord(); owner = owner.Parent {
		r.checkSpelling(g, owner)
	}
	hasParent := g.file.Parent != nil
	seq := g.numbersOf(layout.Seq, e)
	parentSeq, pos := seq, seq // under an area, a record's position is its number
	if hasParent {
		parentSeq = g.numbersOf(layout.Seq, e.Parent)
		pos = g.numbersOf(layout.Pos, e)
	}
	for area, rows := range g.eachArea {
		at := func(row int) position {
			return position{area: area.path, seq: seq[row], parentSeq: parentSeq[row], pos: pos[row]}
		}
		if rows.Lo == 0 {
			first = at(0)
		} else {
			r.checkStep(g.file, g.rowNumber(rows.Lo), position{}, at(rows.Lo))
		}
		last = at(rows.Hi - 1)
		sound := countsUp(seq[rows.Lo:rows.Hi])
		if sound && hasParent {
			sound = positionsFollow(parentSeq[rows.Lo:rows.Hi], pos[rows.Lo:rows.Hi])
		}
		for row := rows.Lo + 1; row < rows.Hi && !sound; row++ {
			r.checkStep(g.file, g.rowNumber(row), at(row-1), at(row))
		}
	}
	return first, last
}

// checkSpelling checks that each key of an entity is its scope's code and its number.
func (r *run) checkSpelling(g *rowGroup, e *schema.Entity) {
	stored := &g.generated[g.file.Find(layout.Key, e)]
	seq := g.numbersOf(layout.Seq, e)
	depth := depthOf(e.Scope())
	if g.spelledRunByRun(stored, seq, depth) {
		return
	}
	c := checkParents
	if e == g.entity() {
		c = checkKeys
	}
	expected := &g.expectedKeys
	for area, rows := range g.eachArea {
		expected.Reset(column.Text)
		keys.AppendKeys(expected, []byte(area.codeAt(depth)), seq[rows.Lo:rows.Hi])
		for row := rows.Lo; row < rows.Hi; row++ {
			key := stored.Values.Text(stored.Entry(row))
			due := expected.Text(row - rows.Lo)
			if !bytes.Equal(key, due) {
				const format = "row %d has the %s key %q, but its area and number give %q"
				r.failAt(c, g.file.Path, format, g.rowNumber(row), e.Name, key, due)
			}
		}
	}
}

// spelledRunByRun is a quick way to pass keys that have one entry for each run of a number, as rxdb's own files do.
// Where it says no, the keys are compared row by row.
func (g *rowGroup) spelledRunByRun(stored *column.Vector, seq []int64, depth int) bool {
	if stored.Shape != column.Indexed {
		return false
	}
	expected := &g.expectedKeys
	expected.Reset(column.Text)
	g.distinct = column.Resize(g.distinct, len(seq))
	for area, rows := range g.eachArea {
		index := stored.Index[rows.Lo:rows.Hi]
		distinct, ok := collapseRuns(g.distinct, seq[rows.Lo:rows.Hi], index, expected.Len())
		if !ok {
			return false
		}
		keys.AppendKeys(expected, []byte(area.codeAt(depth)), distinct)
	}
	return bytes.Equal(expected.Bytes, stored.Values.Bytes) && slices.Equal(expected.Ends, stored.Values.Ends)
}
