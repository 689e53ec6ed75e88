package validate

import (
	"bytes"
	"context"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// recordComparison sets some of a source's records against a table, from its row start on.
type recordComparison struct {
	*run
	records engine.Records
	stored  *dataset.StoredTable
	start   int

	batch        keys.Batch
	decoder      parquetio.Decoder
	ours, theirs column.Vector
	translated   []uint8
}

func (c *recordComparison) compare(ctx context.Context, areas engine.Areas, t engine.Projection) error {
	columns := layout.NewLayout(t.Entity, t.Variables).Columns
	if name := firstDifference(columns, c.stored.Columns); name != "" {
		c.fail(checkSource, "%s: the source gives other columns, from %s on", t.Entity.Name, name)
		return nil
	}
	batches, err := keys.Batches(c.records, areas, t.Entity, layout.GroupRows(columns))
	if err != nil {
		return err
	}
	for _, rows := range batches {
		c.batch.Reset(c.records, t.Entity, rows...)
		storedRows := column.Span{Lo: c.start, Hi: c.start + c.batch.Len()}
		for i, col := range columns {
			if ctx.Err() != nil || col.Role == layout.State {
				continue
			}
			if err := c.batch.Column(col, &c.theirs); err != nil {
				return err
			}
			if err := c.stored.Read(&c.decoder, storedRows, i, true, &c.ours); err != nil {
				return c.absorb(checkSource, err)
			}
			c.compareRows(t.Entity.Name + "." + col.Name)
		}
		c.start = storedRows.Hi
		c.advance(int64(c.batch.Len()))
	}
	return ctx.Err()
}

func (c *recordComparison) compareRows(place string) {
	ours, theirs := c.ours.Values, c.theirs.Values
	if c.ours.Shape == column.Small && c.theirs.Shape == column.Small && c.sameCodes() {
		return
	}
	for row := range c.batch.Len() {
		ourEntry := c.ours.Entry(row)
		theirEntry := c.theirs.Entry(row)
		if ours.Compare(ourEntry, theirs, theirEntry) != 0 {
			const format = "row %d has %s, and the source %s"
			c.failAt(checkSource, place, format, c.start+row+1, ours.Describe(ourEntry), theirs.Describe(theirEntry))
		}
	}
}

// sameCodes is a quick way to pass Small vectors. It puts for each entry of ours the first of theirs that equals it.
func (c *recordComparison) sameCodes() bool {
	ours, theirs := c.ours.Values, c.theirs.Values
	table := make([]uint8, ours.Len())
	for entry := range table {
		match := 0
		for match < theirs.Len() && ours.Compare(entry, theirs, match) != 0 {
			match++
		}
		if match == theirs.Len() && bytes.IndexByte(c.ours.Small, uint8(entry)) >= 0 {
			return false
		}
		table[entry] = uint8(match)
	}
	c.translated = column.Resize(c.translated, c.ours.Len())
	column.Lookup(&c.ours, table, c.translated)
	return bytes.Equal(c.translated, c.theirs.Small)
}

// firstDifference names the first of the source's columns that the table lacks in that place, or is "".
// The engines may differ in their state columns, and in the width of integers.
func firstDifference(source, stored []layout.Column) string {
	integer := func(c layout.Column) bool { return c.Type() == column.Int32 || c.Type() == column.Int64 }
	for i, c := range source {
		if c.Role == layout.State {
			continue
		}
		if i >= len(stored) || stored[i].Name != c.Name {
			return c.Name
		}
		if stored[i].Type() != c.Type() && !(integer(stored[i]) && integer(c)) {
			return c.Name
		}
	}
	return ""
}
