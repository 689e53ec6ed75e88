package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// maxAncestorRows bounds the ancestors behind one batch, for entities that few parents have.
const maxAncestorRows = 1 << 20

// longGap is the unwanted rows from which it is quicker to begin another batch than to decode them.
const longGap = 1 << 13

// Batches splits the rows of e that belong to some areas, for handling these columns. A batch is ascending spans.
func Batches(tree engine.Tree, areas engine.Areas, e *schema.Entity, columns []layout.Column) ([][]column.Span, error) {
	spans, err := engine.RowsOf(tree, areas, e)
	if err != nil {
		return nil, err
	}
	hulls, err := cut(tree, e, bridgeGaps(spans), batchRows(columns))
	var batches [][]column.Span
	for _, hull := range hulls {
		if within := column.Within(spans, hull); len(within) > 0 {
			batches = append(batches, within)
		}
	}
	return batches, err
}

// bridgeGaps joins the spans that are near each other.
func bridgeGaps(spans []column.Span) (bridged []column.Span) {
	for _, span := range spans {
		if last := len(bridged) - 1; last >= 0 && span.Lo-bridged[last].Hi < longGap {
			bridged[last].Hi = span.Hi
		} else {
			bridged = append(bridged, span)
		}
	}
	return bridged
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
