package validate

import (
	"slices"
	"sort"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// family is some rows of a group that lie in one scope, and where their parents are.
type family struct {
	rows column.Span
	// parents are rows of their own file, from the first that is named to the last.
	parents column.Span
}

// checkParentRows checks that each record's parent exists, and has the same ancestors.
func (r *run) checkParentRows(g *rowGroup) error {
	if g.file.Parent == nil {
		return nil
	}
	families, err := r.findFamilies(g)
	if err != nil || len(families) == 0 {
		return err
	}
	for ancestor := g.entity().Parent.Parent; ancestor.IsRecord(); ancestor = ancestor.Parent {
		if err := r.checkAncestor(g, families, ancestor); err != nil {
			return err
		}
	}
	return nil
}

// findFamilies lists the rows whose parents exist, and reports the others.
func (r *run) findFamilies(g *rowGroup) (families []family, _ error) {
	scopes, err := g.file.Parent.Scopes()
	if err != nil {
		return nil, err
	}
	parent := g.entity().Parent
	parentSeq := g.numbersOf(layout.Seq, parent)
	depth := depthOf(parent.Scope())
	for area, rows := range g.eachArea {
		code := area.codeAt(depth)
		add := func(rows column.Span) bool {
			numbers := parentSeq[rows.Lo:rows.Hi]
			first, firstExists := dataset.RowInScope(scopes[code], numbers[0])
			last, lastExists := dataset.RowInScope(scopes[code], numbers[len(numbers)-1])
			if !firstExists || !lastExists || !neverFalls(numbers) {
				return false
			}
			families = append(families, family{rows: rows, parents: column.Span{Lo: first, Hi: last + 1}})
			return true
		}
		if add(rows) {
			continue
		}
		for row := rows.Lo; row < rows.Hi; row++ {
			if !add(column.Span{Lo: row, Hi: row + 1}) {
				const format = "row %d belongs to %s %d of area %q, which does not exist"
				r.failAt(checkParents, g.file.Path, format, g.rowNumber(row), parent.Name, parentSeq[row], code)
			}
		}
	}
	return families, nil
}

// checkAncestor checks that each record names the same ancestor as its parent does.
func (r *run) checkAncestor(g *rowGroup, families []family, ancestor *schema.Entity) error {
	all := families[0].parents
	for _, f := range families {
		all = column.Span{Lo: min(all.Lo, f.parents.Lo), Hi: max(all.Hi, f.parents.Hi)}
	}
	ancestry, err := g.parentsNumbers(ancestor, all)
	if err != nil {
		return err
	}
	for _, f := range families {
		ours := g.numbersOf(layout.Seq, ancestor)[f.rows.Lo:f.rows.Hi]
		parentSeq := g.numbersOf(layout.Seq, g.entity().Parent)[f.rows.Lo:f.rows.Hi]
		theirs := ancestry[f.parents.Lo-all.Lo:]
		if agreeAt(ours, parentSeq, theirs, parentSeq[0]) {
			continue
		}
		for i, seq := range parentSeq {
			if due := theirs[seq-parentSeq[0]]; due != ours[i] {
				r.failAt(checkParents, g.file.Path, "row %d belongs to %s %d, but its %s belongs to %s %d",
					g.rowNumber(f.rows.Lo+i), ancestor.Name, ours[i], g.entity().Parent.Name, ancestor.Name, due)
			}
		}
	}
	return nil
}

// numbersInHand is whole row groups of a column. The next group of children is likely to need them again.
type numbersInHand struct {
	file    *dataset.File
	col     int
	rows    column.Span
	numbers []int64
}

// parentsNumbers returns the Seq of an ancestor in some rows of the parents' file.
func (g *rowGroup) parentsNumbers(ancestor *schema.Entity, rows column.Span) ([]int64, error) {
	file, held := g.file.Parent, &g.ancestry
	col := file.Find(layout.Seq, ancestor)
	if held.file != file || held.col != col || held.rows.Intersect(rows) != rows {
		if err := g.holdNumbers(file, col, rows); err != nil {
			return nil, err
		}
	}
	return held.numbers[rows.Lo-held.rows.Lo:], nil
}

func (g *rowGroup) holdNumbers(file *dataset.File, col int, rows column.Span) error {
	footer, err := file.Footer()
	if err != nil {
		return err
	}
	numbers := g.ancestry.numbers[:0]
	g.ancestry = numbersInHand{}
	first := sort.SearchInts(footer.Starts, rows.Lo+1) - 1
	whole := column.Span{Lo: footer.Starts[first], Hi: footer.Starts[first]}
	for group := first; whole.Hi < rows.Hi; group++ {
		if group == footer.Groups() {
			const format = "%s has %d rows, fewer than the dataset needs"
			return fault.New(fault.OutputCorruption, format, file.Path, whole.Hi)
		}
		if err := file.ReadGroup(&g.decoder, group, col, false, &g.vector); err != nil {
			return err
		}
		numbers = slices.Grow(numbers, g.vector.Len())[:len(numbers)+g.vector.Len()]
		g.vector.Ints(numbers[whole.Len():])
		whole.Hi = footer.Starts[group+1]
	}
	g.ancestry = numbersInHand{file: file, col: col, rows: whole, numbers: numbers}
	return nil
}
