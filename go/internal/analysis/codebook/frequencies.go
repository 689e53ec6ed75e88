package codebook

import (
	"context"
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// counter finds the frequencies of every variable of a source.
type counter struct {
	source   scan.Source
	skips    bool
	progress func(stage string, done, total int64)
	notes    []string
}

func (c *counter) bars(ctx context.Context, language words.Language) (map[*schema.Variable][]Bar, error) {
	if note := scan.SubsetNote(c.source, c.source.Schema().Root(), []string{""}); note != "" {
		c.notes = append(c.notes, note)
	}
	bars := map[*schema.Variable][]Bar{}
	for _, e := range c.source.Schema().Entities {
		tallies, err := c.entity(ctx, e)
		if err != nil {
			return nil, err
		}
		for _, t := range tallies {
			bars[t.column.Variable] = t.bars(language)
		}
	}
	return bars, nil
}

// entity reads all of an entity's variables at once, and then once more those whose extremes now give them bins.
func (c *counter) entity(ctx context.Context, e *schema.Entity) (tallies []*tally, _ error) {
	isNoVariable := func(c layout.Column) bool { return c.Role != layout.Variable }
	columns := slices.DeleteFunc(c.source.Layout(e).AsRead(), isNoVariable)
	if c.skips && len(columns) > 0 {
		skipped, err := scan.Skip(ctx, c.source, e, columns)
		if err != nil {
			return nil, err
		}
		columns = skipped.From(columns)
		c.notes = append(c.notes, skipped.Notes(e)...)
	}
	for _, column := range columns {
		tallies = append(tallies, newTally(column))
	}
	if err := c.pass(ctx, "counting", e, tallies, (*tally).add); err != nil {
		return nil, err
	}
	var binned []*tally
	for _, t := range tallies {
		if t.needsBins() {
			t.bins = newBins(t.low, t.high, t.labelled.Type != column.Float64)
		}
		if t.bins != nil {
			binned = append(binned, t)
		}
	}
	return tallies, c.pass(ctx, "binning", e, binned, (*tally).addToBin)
}

// pass calls add with each entry of each batch that some rows have.
func (c *counter) pass(
	ctx context.Context, stage string, e *schema.Entity, tallies []*tally,
	add func(t *tally, values *column.Values, entry int, rows int64),
) error {
	if len(tallies) == 0 {
		return nil
	}
	request := scan.Request{Entity: e, Labels: true}
	for _, t := range tallies {
		request.Columns = append(request.Columns, t.column)
	}
	records, err := c.source.Scan(ctx, request)
	if err != nil {
		return err
	}
	for _, t := range tallies {
		t.labelled = records.Variable(t.column.Variable)
	}
	var done int64
	return scan.Map(ctx, records, scan.Cloner(request.Columns, scan.States), func(vectors []*column.Vector) error {
		for i, v := range vectors {
			for entry, rows := range rowsByEntry(v) {
				if rows > 0 {
					add(tallies[i], v.Values, entry, rows)
				}
			}
		}
		done += int64(vectors[0].Len())
		c.progress(stage+" "+e.Name, done, records.Rows)
		return nil
	})
}

func rowsByEntry(v *column.Vector) []int64 {
	rows := make([]int64, v.Values.Len())
	for row := range v.Len() {
		rows[v.Entry(row)]++
	}
	return rows
}
