package validate

import (
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
)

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
