package diff

import (
	"context"
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// table is one entity, with the columns that both sides have.
type table struct {
	entities
	fields []field
}

// field is the same column on each side: a variable, or the number of the parent record.
type field [2]layout.Column

func (f field) isLink() bool { return f[0].Generated() }

// read gives a side's column, in a form whose hashes are equal where the two sides' values are.
func (f field) read(batch scan.Batch, side int, into *column.Vector) error {
	// A code for no answer stays a value, so that a change from one to another shows.
	if err := batch.Column(f[side], scan.NoAnswerCodes, into); err != nil {
		return err
	}
	if widened(f[0].Type()) != widened(f[1].Type()) {
		into.Values = asText(into.Values)
	}
	return nil
}

func widened(t column.Type) column.Type {
	if t == column.Int32 {
		return column.Int64
	}
	return t
}

func asText(values *column.Values) *column.Values {
	text := &column.Values{Type: column.Text}
	for i := range values.Len() {
		text.AppendText([]byte(values.Format(i)))
		text.SetState(i, values.State(i))
	}
	return text
}

func (c *comparison) compareTable(ctx context.Context, pair entities) error {
	c.describeTable(pair)
	t, err := c.matchColumns(ctx, pair)
	if err != nil || pair[0].IsRoot() && len(t.fields) == 0 {
		return err
	}
	var scans [2]*scan.Scan
	for side := range scans {
		if scans[side], err = c.scan(ctx, t, side, nil); err != nil {
			return err
		}
	}
	for _, f := range t.fields {
		if !f.isLink() {
			c.describeVariable([2]*schema.Variable{scans[0].Variable(f[0].Variable), scans[1].Variable(f[1].Variable)})
		}
	}
	if !pair.keyedAlike() {
		c.unmatched = append(c.unmatched, pair[0].Name)
		c.compareTotals(pair, scans[0].Rows, scans[1].Rows)
		return nil
	}
	return c.compareRows(ctx, t, scans)
}

func (c *comparison) compareRows(ctx context.Context, t table, scans [2]*scan.Scan) (err error) {
	advance := c.meter("reading "+t.entities[0].Name, scans[0].Rows+scans[1].Rows)
	var tallies [2]*tally
	for side, s := range scans {
		if tallies[side], err = tallyOf(ctx, s, t, side, advance); err != nil {
			return err
		}
	}
	c.tallies[t.entities[0]] = tallies
	if t.entities[0].IsRecord() {
		err = c.compareCounts(ctx, t.entities, tallies)
	} else {
		err = c.compareAreas(ctx, t.entities, tallies)
	}
	if err != nil {
		return err
	}
	return c.compareValues(ctx, t, tallies)
}

// matchColumns pairs the variables, and reports those that only one side has.
func (c *comparison) matchColumns(ctx context.Context, pair entities) (table, error) {
	t := table{entities: pair}
	var columns [2][]layout.Column
	for i, side := range c.sides {
		notVariable := func(col layout.Column) bool { return col.Role != layout.Variable }
		columns[i] = slices.DeleteFunc(slices.Clone(side.Layout(pair[i]).Columns), notVariable)
		if !side.SkipUnavailable {
			continue
		}
		skipped, err := scan.Skip(ctx, side.Source, pair[i], columns[i])
		if err != nil {
			return t, err
		}
		columns[i] = skipped.From(columns[i])
		for _, note := range skipped.Notes(pair[i]) {
			c.note("In %s, %s.", sideNames[i], note)
		}
	}
	name := func(col layout.Column) string { return col.Variable.Name }
	fullName := func(col layout.Column) string { return col.Variable.FullName() }
	for _, both := range match(columns[0], columns[1], name, fullName, &c.report.Variables) {
		t.fields = append(t.fields, both)
	}
	sameParent := pair[0].IsRecord() && parentName(pair[0]) == parentName(pair[1])
	if sameParent && pair[0].Parent.IsRecord() && pair[1].Parent.IsRecord() {
		link := field{{Role: layout.Seq, Entity: pair[0].Parent}, {Role: layout.Seq, Entity: pair[1].Parent}}
		t.fields = append(t.fields, link)
	}
	return t, nil
}

// scan plans a pass over one side's keys and fields.
func (c *comparison) scan(ctx context.Context, t table, side int, areas []selection.Area) (*scan.Scan, error) {
	e := t.entities[side]
	request := scan.Request{Entity: e, Selection: areas, Columns: scan.IdentityColumns(e), Labels: !c.RowsOnly}
	for _, f := range t.fields {
		request.Columns = append(request.Columns, f[side])
	}
	return c.sides[side].Scan(ctx, request)
}
