package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Batch builds columns for some rows of one entity. It is reused from batch to batch.
type Batch struct {
	records engine.Records
	entity  *schema.Entity
	// wanted are the rows. Columns are built for all of rows, their hull, and then picked from that.
	wanted    []column.Span
	rows      column.Span
	whole     column.Vector
	spans     map[*schema.Entity]column.Span
	linked    *schema.Entity // whose rows link points at
	link      []uint32       // each row's ancestor
	ends      []uint32       // where each ancestor's rows end
	numbers   []int64
	ancestors column.Vector
}

// Reset points the batch at ascending spans of e, which are not empty.
func (b *Batch) Reset(records engine.Records, e *schema.Entity, wanted ...column.Span) {
	rows := column.Hull(wanted)
	b.wanted = wanted
	b.records = records
	b.entity = e
	b.rows = rows
	b.linked = nil
	b.spans = map[*schema.Entity]column.Span{e: rows}
}

// Len is the number of rows.
func (b *Batch) Len() int { return column.Total(b.wanted) }

// Column fills into with a generated column or a variable, of the entity or of
// an ancestor. An ancestor's column is good until the next call.
func (b *Batch) Column(c layout.Column, into *column.Vector) error {
	if len(b.wanted) == 1 {
		return b.columnOfHull(c, into)
	}
	if b.columnOfHull(c, &b.whole) != nil {
		return b.columnBySpan(c, into)
	}
	into.Pick(&b.whole, b.wanted)
	return nil
}

// columnBySpan is for a column that may have failed only on a row that is not wanted.
func (b *Batch) columnBySpan(c layout.Column, into *column.Vector) error {
	pieces := make([]*column.Vector, len(b.wanted))
	for i, span := range b.wanted {
		alone := &Batch{}
		alone.Reset(b.records, b.entity, span)
		pieces[i] = &column.Vector{}
		if err := alone.Column(c, pieces[i]); err != nil {
			return err
		}
	}
	into.Concat(c.Type(), pieces)
	return nil
}

func (b *Batch) columnOfHull(c layout.Column, into *column.Vector) error {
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
		if err := b.linkTo(c.Entity, rows); err != nil {
			return err
		}
	}
	into.Repeat(&b.ancestors, b.ends, b.link)
	return nil
}

// linkTo finds which of an ancestor's rows each of the batch's belongs to.
func (b *Batch) linkTo(ancestor *schema.Entity, rows column.Span) error {
	firsts, err := engine.FirstRows(b.records, ancestor, rows, b.entity)
	if err != nil {
		return err
	}
	b.link = owners(b.link, firsts, b.rows)
	b.linked = ancestor
	b.ends = firsts[1:]
	for i, end := range b.ends {
		b.ends[i] = uint32(min(int(end), b.rows.Hi) - b.rows.Lo)
	}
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
		for owner := range len(firsts) - 1 {
			lo, hi := ownedPlaces(firsts, owner, rows)
			column.Fill(link[lo:hi], uint32(owner))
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

// ownedPlaces is the part of rows that one owner has, counted from rows.Lo.
func ownedPlaces(firsts []uint32, owner int, rows column.Span) (lo, hi int) {
	lo = max(int(firsts[owner]), rows.Lo) - rows.Lo
	hi = min(int(firsts[owner+1]), rows.Hi) - rows.Lo
	return lo, hi
}

// longRuns reports whether owners have so many rows that it pays to handle them one owner at a time.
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
	if c.Role != layout.Key {
		values.Ints = b.number(values.Ints, firsts, rows)
		return nil
	}
	b.numbers = b.number(b.numbers, firsts, rows)
	codes, err := engine.Codes(b.records, within, ownerRows)
	if err != nil {
		return err
	}
	for owner := range ownerRows.Len() {
		lo, hi := ownedPlaces(firsts, owner, rows)
		AppendKeys(values, codes.Text(owner), b.numbers[lo:hi])
	}
	return nil
}

// number counts rows from 1 within their owners.
func (b *Batch) number(buffer []int64, firsts []uint32, rows column.Span) []int64 {
	numbers := column.Resize(buffer, rows.Len())
	if longRuns(firsts, rows) {
		for owner, first := range firsts[:len(firsts)-1] {
			lo, hi := ownedPlaces(firsts, owner, rows)
			for i := lo; i < hi; i++ {
				numbers[i] = int64(rows.Lo + i + 1 - int(first))
			}
		}
		return numbers
	}
	b.link = owners(b.link, firsts, rows)
	b.linked = nil
	for i, owner := range b.link {
		numbers[i] = int64(rows.Lo + i + 1 - int(firsts[owner]))
	}
	return numbers
}
