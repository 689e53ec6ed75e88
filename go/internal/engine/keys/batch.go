// Package keys builds a table's columns from an engine's rows: codes, keys and numbers from the parent offsets.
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

func cut(tree engine.Tree, e *schema.Entity, spans []column.Span, limit int) ([]column.Span, error) {
	var batches []column.Span
	for _, span := range spans {
		for _, piece := range span.Split(limit) {
			widest, above := 0, piece
			for a := e; !a.IsRoot(); a = a.Parent {
				var err error
				if above, err = engine.Up(tree, a, above, a.Parent); err != nil {
					return nil, err
				}
				widest = max(widest, above.Len())
			}
			if widest <= maxAncestorRows {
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

// Batch builds columns for consecutive rows of one entity. It is reused from batch to batch.
type Batch struct {
	records    engine.Records
	entity     *schema.Entity
	rows       column.Span
	spans      map[*schema.Entity]column.Span
	linked     *schema.Entity // whose rows link points at
	link, ends []uint32       // each row's ancestor, and where each ancestor's rows end
	numbers    []int64
	ancestors  column.Vector
}

// Reset points the batch at rows of e, which are not empty.
func (b *Batch) Reset(records engine.Records, e *schema.Entity, rows column.Span) {
	b.records, b.entity, b.rows, b.linked = records, e, rows, nil
	b.spans = map[*schema.Entity]column.Span{e: rows}
}

// Len is the number of rows.
func (b *Batch) Len() int { return b.rows.Len() }

// Column fills into with a generated column or a variable, of the entity or of
// an ancestor. An ancestor's column is good until the next call.
func (b *Batch) Column(c layout.Column, into *column.Vector) error {
	if c.Entity == b.entity {
		return b.build(c, b.rows, into)
	}
	rows, err := b.span(c.Entity)
	if err != nil {
		return err
	}
	if err := b.build(c, rows, &b.ancestors); err != nil {
		return err
	}
	if b.linked != c.Entity {
		firsts, err := engine.FirstRows(b.records, c.Entity, rows, b.entity)
		if err != nil {
			return err
		}
		b.link, b.linked = owners(b.link, firsts, b.rows), c.Entity
		b.ends = firsts[1:]
		for i, end := range b.ends {
			b.ends[i] = uint32(min(int(end), b.rows.Hi) - b.rows.Lo)
		}
	}
	into.Repeat(&b.ancestors, b.ends, b.link)
	return nil
}

// span is the rows of an ancestor that the batch hangs from.
func (b *Batch) span(ancestor *schema.Entity) (column.Span, error) {
	rows := b.rows
	for e := b.entity; e != ancestor; e = e.Parent {
		above, known := b.spans[e.Parent]
		if !known {
			var err error
			if above, err = engine.Up(b.records, e, rows, e.Parent); err != nil {
				return rows, err
			}
			b.spans[e.Parent] = above
		}
		rows = above
	}
	return rows, nil
}

// owners gives each row the number of the owner that it belongs to, from the owners' first rows.
func owners(buffer, firsts []uint32, rows column.Span) []uint32 {
	link := column.Resize(buffer, rows.Len())
	if longRuns(firsts, rows) {
		for owner, first := range firsts[:len(firsts)-1] {
			column.Fill(link[max(int(first)-rows.Lo, 0):min(int(firsts[owner+1]), rows.Hi)-rows.Lo], uint32(owner))
		}
		return link
	}
	// Marking the starts and summing has no branch to mispredict on households of random size.
	clear(link)
	for _, first := range firsts[1 : len(firsts)-1] {
		link[int(first)-rows.Lo]++
	}
	var owner uint32
	for i, starts := range link {
		owner += starts
		link[i] = owner
	}
	return link
}

func longRuns(firsts []uint32, rows column.Span) bool { return rows.Len() > 32*len(firsts) }

// build fills in a column for rows of the entity that it describes.
func (b *Batch) build(c layout.Column, rows column.Span, into *column.Vector) (err error) {
	if !c.Generated() {
		return b.records.Read(c.Variable, rows, into)
	}
	values := into.SetPlain(c.Type())
	if c.Role == layout.Code {
		into.Values, err = engine.Codes(b.records, c.Entity, rows)
		return err
	}
	within := c.Entity.Scope()
	if c.Role == layout.Pos {
		within = c.Entity.Parent
	}
	ownerRows, err := b.span(within)
	if err != nil {
		return err
	}
	firsts, err := engine.FirstRows(b.records, within, ownerRows, c.Entity)
	if err != nil {
		return err
	}
	numbers := &values.Ints
	if c.Role == layout.Key {
		numbers = &b.numbers
	}
	*numbers = b.number(*numbers, firsts, rows)
	if c.Role != layout.Key {
		return nil
	}
	codes, err := engine.Codes(b.records, within, ownerRows)
	if err != nil {
		return err
	}
	for owner := range ownerRows.Len() {
		AppendKeys(values, codes.Text(owner), b.numbers[max(int(firsts[owner])-rows.Lo, 0):min(int(firsts[owner+1]), rows.Hi)-rows.Lo])
	}
	return nil
}

// number counts rows from 1 within their owners.
func (b *Batch) number(buffer []int64, firsts []uint32, rows column.Span) []int64 {
	numbers := column.Resize(buffer, rows.Len())
	if longRuns(firsts, rows) {
		for owner, first := range firsts[:len(firsts)-1] {
			for row, end := max(int(first), rows.Lo), min(int(firsts[owner+1]), rows.Hi); row < end; row++ {
				numbers[row-rows.Lo] = int64(row + 1 - int(first))
			}
		}
		return numbers
	}
	b.link, b.linked = owners(b.link, firsts, rows), nil
	for i, owner := range b.link {
		numbers[i] = int64(rows.Lo + i + 1 - int(firsts[owner]))
	}
	return numbers
}

// batchRows is how many rows to handle at once, so that memory does not grow with a table's width.
func batchRows(columns []layout.Column) int {
	const mostRows, mostBytes, mostBytesOfOneColumn = 1 << 17, 96 << 20, 16 << 20
	rowBytes, widest := 1, 1
	for _, c := range columns {
		if c.Role == layout.Variable {
			rowBytes, widest = rowBytes+4+c.Variable.Width, max(widest, c.Variable.Width)
		}
	}
	return max(1, min(mostRows, mostBytes/rowBytes, mostBytesOfOneColumn/widest))
}
