package validate

import (
	"bytes"
	"math"
	"slices"

	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// position is where a record stands. Its seq is 0 before a file's first row.
type position struct {
	area                string
	seq, parentSeq, pos int64
}

// checkStep checks that a record follows on from the one before. Numbers that
// count up from 1 in each scope make keys both unique and contiguous.
func (r *run) checkStep(file *dataset.File, row int, before, now position) {
	if now.area != before.area {
		before = position{}
	}
	if now.seq != before.seq+1 {
		r.failAt(checkKeys, file.Path, "row %d has the number %d where %d is due: a record is doubled, missing or out of order", row+1, now.seq, before.seq+1)
	}
	if file.Parent == nil {
		return
	}
	if now.parentSeq != before.parentSeq {
		before.pos = 0
	}
	if now.parentSeq < before.parentSeq || now.pos != before.pos+1 {
		r.failAt(checkParents, file.Path, "row %d is number %d under parent %d, which does not follow from the row before", row+1, now.pos, now.parentSeq)
	}
}

// checkGroupKeys checks the generated columns of one row group of a record entity, except its first step.
func (r *run) checkGroupKeys(s *Scratch, file *dataset.File, start int, found *scanned) error {
	e := file.Layout.Entity
	numbers := func(buffer int, role layout.Role, of *schema.Entity) []int64 {
		s.numbers[buffer] = s.generated[file.Find(role, of)].Ints(s.numbers[buffer])
		return s.numbers[buffer]
	}
	for a := e; a.IsRecord(); a = a.Parent {
		r.checkSpelling(s, file, start, a, found.areas)
	}
	seq := numbers(0, layout.Seq, e)
	parentSeq, pos := seq, seq // under an area, a record's position is its number
	if file.Parent != nil {
		parentSeq, pos = numbers(1, layout.Seq, e.Parent), numbers(2, layout.Pos, e)
	}
	row := 0
	for _, area := range found.areas {
		at := func(row int) position { return position{area.path, seq[row], parentSeq[row], pos[row]} }
		if row == 0 {
			found.first = at(0)
		} else {
			r.checkStep(file, start+row, position{}, at(row))
		}
		end := row + area.rows
		if !stepsHold(seq[row:end], parentSeq[row:end], pos[row:end], file.Parent != nil) {
			for i := row + 1; i < end; i++ {
				r.checkStep(file, start+i, at(i-1), at(i))
			}
		}
		found.last, row = at(end-1), end
	}
	if file.Parent == nil {
		return nil
	}
	return r.checkParentRows(s, file, start, found.areas, parentSeq)
}

// stepsHold is a quick test that checkStep would pass every row but the first.
func stepsHold(seq, parentSeq, pos []int64, hasParent bool) bool {
	var wrong int64
	for i := 1; i < len(seq); i++ {
		wrong |= seq[i] - seq[i-1] - 1
	}
	for i := 1; i < len(seq) && hasParent; i++ {
		step := parentSeq[i] - parentSeq[i-1]
		sameParent := (step - 1) >> 63 // all ones or zero
		wrong |= step>>63 | (pos[i] - pos[i-1]&sameParent - 1)
	}
	return wrong == 0
}

// checkSpelling checks that each key of an entity is its scope's code and its number.
func (r *run) checkSpelling(s *Scratch, file *dataset.File, start int, e *schema.Entity, areas []areaRun) {
	stored, expected, depth := &s.generated[file.Find(layout.Key, e)], &s.keys, len(e.Scope().Path())-1
	s.numbers[0] = s.generated[file.Find(layout.Seq, e)].Ints(s.numbers[0])
	seq := s.numbers[0]
	if spelledRight(s, stored, seq, areas, depth) {
		return
	}
	c := checkParents
	if e == file.Layout.Entity {
		c = checkKeys
	}
	row := 0
	for _, area := range areas {
		expected.Reset(column.Text)
		keys.AppendKeys(expected, []byte(area.codeAt(depth)), seq[row:row+area.rows])
		for i := range area.rows {
			if key := stored.Values.Text(stored.Entry(row)); !bytes.Equal(key, expected.Text(i)) {
				r.failAt(c, file.Path, "row %d has the %s key %q, but its area and number give %q", start+row+1, e.Name, key, expected.Text(i))
			}
			row++
		}
	}
}

// spelledRight is a quick test for keys that come with one entry for each run, as those of rxdb's own files do.
func spelledRight(s *Scratch, stored *column.Vector, seq []int64, areas []areaRun, depth int) bool {
	if stored.Shape != column.Indexed {
		return false
	}
	s.keys.Reset(column.Text)
	s.numbers[1] = column.Resize(s.numbers[1], len(seq)+1)
	distinct, row, wrong := s.numbers[1], 0, 0
	for _, area := range areas {
		first, n, index := s.keys.Len(), 0, stored.Index[row:row+area.rows]
		last := seq[row]
		for i, number := range seq[row : row+area.rows] {
			change := number - last
			n += int(uint64(change|-change) >> 63)
			distinct[n], last, wrong = number, number, wrong|(int(index[i])-first-n)
		}
		keys.AppendKeys(&s.keys, []byte(area.codeAt(depth)), distinct[:n+1])
		row += area.rows
	}
	return wrong == 0 && bytes.Equal(s.keys.Bytes, stored.Values.Bytes) && slices.Equal(s.keys.Ends, stored.Values.Ends)
}

// checkParentRows checks that each record's parent exists, and has the same ancestors.
// It overwrites parentSeq with the parents' rows.
func (r *run) checkParentRows(s *Scratch, file *dataset.File, start int, areas []areaRun, parentSeq []int64) error {
	scopes, err := file.Parent.Scopes()
	if err != nil {
		return err
	}
	parent := file.Parent.Layout.Entity
	row, depth, links := 0, len(parent.Scope().Path())-1, parentSeq
	parents := column.Span{Lo: math.MaxInt}
	for _, area := range areas {
		scope := scopes[area.codeAt(depth)]
		for end := row + area.rows; row < end; row++ {
			if parentSeq[row] < 1 || parentSeq[row] > int64(scope.Len()) {
				r.failAt(checkParents, file.Path, "row %d belongs to %s %d of area %q, which does not exist", start+row+1, parent.Name, parentSeq[row], area.codeAt(depth))
				links[row] = -1
				continue
			}
			link := scope.Lo + int(parentSeq[row]) - 1
			links[row], parents = int64(link), column.Span{Lo: min(parents.Lo, link), Hi: max(parents.Hi, link+1)}
		}
	}
	for a := parent.Parent; a.IsRecord() && parents.Hi > 0; a = a.Parent {
		if err := file.Parent.Read(&s.decoder, parents, file.Parent.Find(layout.Seq, a), false, &s.vector); err != nil {
			return err
		}
		s.numbers[0], s.numbers[2] = s.vector.Ints(s.numbers[0]), s.generated[file.Find(layout.Seq, a)].Ints(s.numbers[2])
		theirs, ours := s.numbers[0], s.numbers[2]
		for row, link := range links {
			if link >= 0 && theirs[int(link)-parents.Lo] != ours[row] {
				r.failAt(checkParents, file.Path, "row %d belongs to %s %d, but its %s belongs to %s %d", start+row+1, a.Name, ours[row], parent.Name, a.Name, theirs[int(link)-parents.Lo])
			}
		}
	}
	return nil
}
