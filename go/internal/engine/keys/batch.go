// Package keys builds a table's columns from an engine's rows: codes, keys and numbers from the parent offsets.
package keys

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/recordkey"
	"rxdb/go/internal/model/schema"
)

// Batch builds columns for some rows of one entity. It is reused from batch to batch.
type Batch struct {
	records engine.Records
	entity  *schema.Entity
	// wanted are the rows. Columns are built for all of rows, their hull, and then picked from that.
	wanted         []column.Span
	rows           column.Span
	whole          column.Vector
	lineage        lineage
	linked         *schema.Entity // whose rows link points at
	link           []uint32       // each row's ancestor
	bounds, owners []uint32
	numbers        []int64
	keys           recordkey.Column
	ancestors      column.Vector
}

// Reset points the batch at ascending spans of e, which are not empty.
func (b *Batch) Reset(records engine.Records, e *schema.Entity, wanted ...column.Span) {
	rows := column.Hull(wanted)
	b.wanted = wanted
	b.records = records
	b.entity = e
	b.rows = rows
	b.linked = nil
	b.lineage.reset(records, e, rows)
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
	rows, err := b.lineage.span(b.entity, c.Entity)
	if err != nil {
		return err
	}
	if err := b.build(c, rows, &b.ancestors); err != nil {
		return err
	}
	if b.linked != c.Entity {
		if b.bounds, err = b.lineage.bounds(b.bounds, c.Entity, b.entity); err != nil {
			return err
		}
		if longRuns(b.bounds) {
			into.Repeat(&b.ancestors, b.bounds[1:])
			return nil
		}
		b.link = owners(b.link, b.bounds)
		b.linked = c.Entity
	}
	into.Gather(&b.ancestors, b.link)
	return nil
}

// build fills in a column for rows of the entity that it describes.
func (b *Batch) build(c layout.Column, rows column.Span, into *column.Vector) (err error) {
	if !c.Generated() {
		return b.records.Read(c.Variable, rows, into)
	}
	values := into.SetPlain(c.Type())
	switch c.Role {
	case layout.Code:
		into.Values, err = b.lineage.codes(c.Entity)
	case layout.Seq:
		values.Ints, err = b.number(values.Ints, c.Entity.Scope(), c.Entity)
	case layout.Pos:
		values.Ints, err = b.number(values.Ints, c.Entity.Parent, c.Entity)
	default:
		err = b.spellKeys(c.Entity, values)
	}
	return err
}

func (b *Batch) spellKeys(e *schema.Entity, into *column.Values) (err error) {
	if b.numbers, err = b.number(b.numbers, e.Scope(), e); err != nil {
		return err
	}
	codes, err := b.lineage.codes(e.Scope())
	if err != nil {
		return err
	}
	b.keys.Reset(codes.Len())
	for scope := range codes.Len() {
		b.keys.Append(codes.Text(scope), b.numbers[b.bounds[scope]:b.bounds[scope+1]])
	}
	b.keys.Spell(into)
	return nil
}

// number counts the rows of e from 1 within each row of an ancestor. It leaves their bounds in b.bounds.
func (b *Batch) number(buffer []int64, within, e *schema.Entity) (_ []int64, err error) {
	if b.bounds, err = b.lineage.bounds(b.bounds, within, e); err != nil {
		return nil, err
	}
	bounds := b.bounds
	rows := b.lineage.level(e).rows
	numbers := column.Resize(buffer, rows.Len())
	if longRuns(bounds) {
		for owner, first := range bounds[:len(bounds)-1] {
			countFrom(1, numbers[first:bounds[owner+1]])
		}
	} else {
		b.owners = owners(b.owners, bounds)
		for row, owner := range b.owners {
			numbers[row] = int64(row + 1 - int(bounds[owner]))
		}
	}
	// The first owner's rows may have begun in an earlier batch.
	ofOwners, err := engine.Down(b.records, within, b.lineage.level(within).rows, e)
	countFrom(int64(rows.Lo-ofOwners.Lo+1), numbers[:bounds[1]])
	return numbers, err
}

func countFrom(first int64, numbers []int64) {
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
}
