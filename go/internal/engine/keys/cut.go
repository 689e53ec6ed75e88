package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// maxAncestorRows bounds the ancestors behind one batch, for entities that few parents have.
const maxAncestorRows = 1 << 20

// Batches splits the rows of e that belong to some areas, for handling these columns.
func Batches(tree engine.Tree, areas engine.Areas, e *schema.Entity, columns []layout.Column) ([]column.Span, error) {
	spans, err := engine.RowsOf(tree, areas, e)
	if err != nil {
		return nil, err
	}
	return cut(tree, e, spans, batchRows(columns))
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

// batchRows is how many rows to handle at once, so that memory does not grow with a table's width.
func batchRows(columns []layout.Column) int {
	const (
		mostRows             = 1 << 17
		mostBytes            = 96 << 20
		mostBytesOfOneColumn = 16 << 20
	)
	rowBytes := 1
	widest := 1
	for _, c := range columns {
		if c.Role == layout.Variable {
			rowBytes += 4 + c.Variable.Width
			widest = max(widest, c.Variable.Width)
		}
	}
	return max(1, min(mostRows, mostBytes/rowBytes, mostBytesOfOneColumn/widest))
}
