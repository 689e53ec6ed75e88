package validate

import (
	"math"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// noParent stands for the row of a parent that does not exist.
const noParent = -1

// checkParentRows checks that each record's parent exists, and has the same ancestors.
func (r *run) checkParentRows(g *rowGroup) error {
	if g.file.Parent == nil {
		return nil
	}
	parents, err := r.findParentRows(g)
	if err != nil || parents.Hi == 0 {
		return err
	}
	for ancestor := g.entity().Parent.Parent; ancestor.IsRecord(); ancestor = ancestor.Parent {
		if err := r.checkAncestor(g, parents, ancestor); err != nil {
			return err
		}
	}
	return nil
}

// findParentRows sets g.parentRows, and returns the rows of the parents' file that they span.
func (r *run) findParentRows(g *rowGroup) (column.Span, error) {
	scopes, err := g.file.Parent.Scopes()
	if err != nil {
		return column.Span{}, err
	}
	parent := g.entity().Parent
	parentSeq := g.numbersOf(layout.Seq, parent)
	depth := depthOf(parent.Scope())
	g.parentRows = column.Resize(g.parentRows, len(parentSeq))
	parentRows := g.parentRows
	lowest, end := math.MaxInt, 0
	for area, rows := range g.eachArea {
		code := area.codeAt(depth)
		scope := scopes[code]
		for row := rows.Lo; row < rows.Hi; row++ {
			parentRow, exists := dataset.RowInScope(scope, parentSeq[row])
			if !exists {
				const format = "row %d belongs to %s %d of area %q, which does not exist"
				r.failAt(checkParents, g.file.Path, format, g.rowNumber(row), parent.Name, parentSeq[row], code)
				parentRows[row] = noParent
				continue
			}
			parentRows[row] = parentRow
			lowest = min(lowest, parentRow)
			end = max(end, parentRow+1)
		}
	}
	return column.Span{Lo: lowest, Hi: end}, nil
}

// checkAncestor checks that each record names the same ancestor as its parent does.
func (r *run) checkAncestor(g *rowGroup, parents column.Span, ancestor *schema.Entity) error {
	parentFile := g.file.Parent
	err := parentFile.Read(&g.decoder, parents, parentFile.Find(layout.Seq, ancestor), false, &g.vector)
	if err != nil {
		return err
	}
	g.ancestry = g.vector.Ints(g.ancestry)
	ours := g.numbersOf(layout.Seq, ancestor)
	for row, parentRow := range g.parentRows {
		if parentRow == noParent {
			continue
		}
		if theirs := g.ancestry[parentRow-parents.Lo]; theirs != ours[row] {
			r.failAt(checkParents, g.file.Path, "row %d belongs to %s %d, but its %s belongs to %s %d",
				g.rowNumber(row), ancestor.Name, ours[row], g.entity().Parent.Name, ancestor.Name, theirs)
		}
	}
	return nil
}

// sumLinks adds up a link for each row, by the parent that its columns name.
func (g *rowGroup) sumLinks() (links digest.Sum) {
	parent := g.entity().Parent
	if parent == nil {
		return 0
	}
	depth := depthOf(parent.Scope())
	var parentSeq []int64
	if parent.IsRecord() {
		parentSeq = g.numbersOf(layout.Seq, parent)
	}
	for area, rows := range g.eachArea {
		scope := digest.ScopeOf(area.codeAt(depth))
		if !parent.IsRecord() {
			links += digest.Sum(rows.Len()) * scope.Link(0)
			continue
		}
		for _, seq := range parentSeq[rows.Lo:rows.Hi] {
			links += scope.Link(seq)
		}
	}
	return links
}
