package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// maxAncestorRows bounds the ancestors behind one batch, for entities that few parents have.
const maxAncestorRows = 1 << 20

// longGap is the unwanted rows from which it is quicker to begin another batch than to decode them.
const longGap = 1 << 13

// Batches splits the rows of e that belong to some areas into batches of at most limit rows. Each is ascending spans.
func Batches(tree engine.Tree, areas engine.Areas, e *schema.Entity, limit int) ([][]column.Span, error) {
	spans, err := engine.RowsOf(tree, areas, e)
	if err != nil {
		return nil, err
	}
	hulls, err := cut(tree, e, column.Bridge(spans, longGap), limit)
	var batches [][]column.Span
	for _, hull := range hulls {
		if within := column.Within(spans, hull); len(within) > 0 {
			batches = append(batches, within)
		}
	}
	return batches, err
}

// cut splits spans into pieces of at most limit rows, and halves those that have too many ancestors.
func cut(tree engine.Tree, e *schema.Entity, spans []column.Span, limit int) ([]column.Span, error) {
	var batches []column.Span
	for _, span := range spans {
		for _, piece := range span.Split(limit) {
			ancestors, err := mostAncestors(tree, e, piece)
			if err != nil {
				return nil, err
			}
			if ancestors <= maxAncestorRows {
				batches = append(batches, piece)
				continue
			}
			halves, err := cut(tree, e, []column.Span{piece}, (piece.Len()+1)/2)
			if err != nil {
				return nil, err
			}
			batches = append(batches, halves...)
		}
	}
	return batches, nil
}

// mostAncestors is the longest run of one ancestor's rows that some rows of e hang from.
func mostAncestors(tree engine.Tree, e *schema.Entity, rows column.Span) (most int, err error) {
	for ; !e.IsRoot(); e = e.Parent {
		if rows, err = engine.Up(tree, e, rows, e.Parent); err != nil {
			return 0, err
		}
		most = max(most, rows.Len())
	}
	return most, nil
}
