package validate

import (
	"rxdb/go/internal/model/layout"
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

// checkNumbers checks the numbers of one row group of records. Its first
// step depends on the group before, so the caller checks that with the positions returned.
func (r *run) checkNumbers(g *rowGroup) (first, last position) {
	e := g.entity()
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
