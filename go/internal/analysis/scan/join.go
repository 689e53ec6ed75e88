package scan

import (
	"math"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// datasetBatch is rows of one file. It joins ancestors by their stored keys.
type datasetBatch struct {
	ds     *dataset.Dataset
	file   *dataset.File
	shared *decodedGroup // or nil
	// wanted are the rows. Columns are read for all of rows, their hull, and then picked from that.
	wanted []column.Span
	rows   column.Span
	whole  column.Vector

	decoder   parquetio.Decoder
	linked    *schema.Entity // whose rows link points at
	link      []uint32
	above     column.Span // the rows of its table that link counts from
	seq       []int64
	ancestors column.Vector
}

func (b *datasetBatch) Len() int { return column.Total(b.wanted) }

func (b *datasetBatch) Column(c layout.Column, states bool, into *column.Vector) error {
	if len(b.wanted) == 1 {
		return b.columnOfHull(c, states, into)
	}
	if err := b.columnOfHull(c, states, &b.whole); err != nil {
		return err
	}
	into.Pick(&b.whole, b.wanted)
	return nil
}

func (b *datasetBatch) columnOfHull(c layout.Column, states bool, into *column.Vector) error {
	t := b.ds.Table(c.Entity)
	col := t.Find(c.Role, c.Entity)
	if own := b.file.Find(c.Role, c.Entity); c.Generated() && own >= 0 {
		return b.file.Read(&b.decoder, b.rows, own, false, into)
	}
	if !c.Generated() {
		col = t.FindVariable(layout.Variable, c.Variable)
	}
	if t.Layout == b.file.Layout && b.shared != nil {
		return b.shared.read(&b.decoder, b.rows, col, into)
	}
	if t.Layout == b.file.Layout {
		return b.file.Read(&b.decoder, b.rows, col, states, into)
	}
	if b.linked != c.Entity {
		if err := b.join(t); err != nil {
			return err
		}
	}
	if err := t.Read(&b.decoder, b.above, col, states, &b.ancestors); err != nil {
		return err
	}
	into.Gather(&b.ancestors, b.link)
	return nil
}

// join finds each row's ancestor: an area by its code, a record by its scope's code and its number.
func (b *datasetBatch) join(t *dataset.StoredTable) error {
	b.seq = column.Resize(b.seq, b.rows.Len())
	b.link = column.Resize(b.link, b.rows.Len())
	b.linked = nil
	column.Fill(b.seq, 1)
	if t.Entity.IsRecord() {
		col := b.file.Find(layout.Seq, t.Entity)
		if err := b.file.Read(&b.decoder, b.rows, col, false, &b.ancestors); err != nil {
			return err
		}
		b.seq = b.ancestors.Ints(b.seq)
	}
	codes := &b.ancestors
	if err := b.readScopeCodes(t.Entity.Scope(), codes); err != nil {
		return err
	}
	b.above = column.Span{Lo: math.MaxInt}
	for row := 0; row < b.rows.Len(); {
		scope, err := b.rowsOfScope(t, codes.Values.Format(codes.Entry(row)))
		if err != nil {
			return err
		}
		end := codes.RunEnd(row)
		for ; row < end; row++ {
			link, exists := dataset.RowInScope(scope, b.seq[row])
			if !exists {
				return fault.New(fault.OutputCorruption,
					"row %d of %s has no %s; validate the dataset", b.rows.Lo+row+1, b.file.Path, t.Entity.Name)
			}
			b.link[row] = uint32(link)
			b.above.Lo = min(b.above.Lo, link)
			b.above.Hi = max(b.above.Hi, link+1)
		}
	}
	for row := range b.link {
		b.link[row] -= uint32(b.above.Lo)
	}
	b.linked = t.Entity
	return nil
}

// readScopeCodes gives each row its scope's code, which is empty if the file has no column for it.
func (b *datasetBatch) readScopeCodes(scope *schema.Entity, into *column.Vector) error {
	if col := b.file.Find(layout.Code, scope); col >= 0 {
		return b.file.Read(&b.decoder, b.rows, col, false, into)
	}
	oneEmptyText := &column.Values{Type: column.Text, Ends: []uint32{0}}
	clear(into.SetSmall(oneEmptyText, b.rows.Len()))
	return nil
}

// rowsOfScope returns the rows of an ancestor's table that have a scope's code.
func (b *datasetBatch) rowsOfScope(t *dataset.StoredTable, code string) (column.Span, error) {
	if t.Entity.IsRoot() {
		return column.Span{Hi: t.Rows}, nil
	}
	if t.Entity.Area {
		rows, err := t.AreaRows()
		if row, ok := rows[code]; ok {
			return column.Span{Lo: row, Hi: row + 1}, err
		}
		return column.Span{}, err
	}
	file := b.file
	for file.Layout != t.Layout {
		file = file.Parent
	}
	scopes, err := file.Scopes()
	return column.Span{Lo: file.Start + scopes[code].Lo, Hi: file.Start + scopes[code].Hi}, err
}
