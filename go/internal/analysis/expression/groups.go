package expression

import (
	"context"
	"fmt"
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// compute scans the descendants once. They are consecutive rows, so no join is needed:
// they are folded as they come, or else taken in runs of owners, each by a query of its own.
func (r *Run) compute(ctx context.Context, a *aggregate) (*table, error) {
	areas, err := r.areasOf(ctx, a.owner)
	if err != nil {
		return nil, err
	}
	g := &grouper{run: r, aggregate: a, table: &table{ofNone: &a.ofNone, scopes: map[string]column.Span{}}}
	if len(areas) == 0 && len(r.selection) > 0 && !a.owner.IsRoot() {
		return g.table, nil
	}
	for _, in := range a.inputs[1:] {
		g.columns = append(g.columns, in.column)
	}
	columns := slices.Concat(g.columns, scan.IdentityColumns(a.owner))
	descendants, err := r.source.Scan(ctx, scan.Request{Entity: a.over, Selection: areas, Columns: columns})
	if err != nil {
		return nil, err
	}
	if a.fold != nil {
		return g.table, a.fold.over(ctx, descendants, a.owner, g.table)
	}
	g.queries = parallel.NewPipeline[*block](ctx, parallel.Cores()+1, nil)
	defer g.queries.Close()
	err = scan.Map(ctx, descendants, g.read, g.take)
	g.endQuery()
	for err == nil && !g.queries.Empty() {
		err = g.collect()
	}
	return g.table, err
}

// areasOf widens the selection so that it holds every descendant of each selected owner.
func (r *Run) areasOf(ctx context.Context, owner *schema.Entity) (areas []selection.Area, _ error) {
	if owner.IsRecord() {
		return r.selection, nil
	}
	codes := []string{""}
	if !owner.IsRoot() {
		columns := scan.IdentityColumns(owner)
		owners, err := r.source.Scan(ctx, scan.Request{Entity: owner, Selection: r.selection, Columns: columns})
		if err != nil {
			return nil, err
		}
		found, err := scan.Whole(ctx, owners, columns, scan.Nulls)
		if err != nil {
			return nil, err
		}
		codes = nil
		for i := range found[0].Len() {
			codes = append(codes, found[0].Format(i))
			areas = append(areas, selection.Area{Entity: owner.Reference(), Code: codes[i]})
		}
	}
	if note := scan.SubsetNote(r.source, owner, codes); note != "" {
		return nil, mistake(r.text, -1, note+", and so would this aggregate")
	}
	if len(r.selection) == 0 {
		return nil, nil
	}
	return areas, nil
}

// grouper hands a scan's rows to queries, without parting those of one owner.
type grouper struct {
	run       *Run
	aggregate *aggregate
	columns   []layout.Column
	table     *table

	queries *parallel.Pipeline[*block]
	// feeding goes to the latest query, until it is closed. lastSlot is the owner of the last row sent.
	feeding  chan duckdb.Block
	lastSlot int64
}

// rows is a batch of descendants.
type rows struct {
	identities scan.Identities
	vectors    []*column.Vector
}

func (g *grouper) read(scratch *column.Vector, batch scan.Batch) (read *rows, err error) {
	read = &rows{}
	if read.vectors, err = scan.Cloner(g.columns, scan.Nulls)(scratch, batch); err != nil {
		return nil, err
	}
	return read, read.identities.Read(batch, g.aggregate.owner)
}

// take sends all but the last owner's rows to the present query, and begins another with those.
func (g *grouper) take(read *rows) error {
	slots := g.table.assignSlots(&read.identities)
	if len(slots) == 0 {
		return nil
	}
	slotVector := &column.Vector{Values: &column.Values{Type: column.Int64, Ints: slots}}
	vectors := append([]*column.Vector{slotVector}, read.vectors...)
	last := slots[len(slots)-1]
	cut, _ := slices.BinarySearch(slots, last)
	if err := g.send(vectors, column.Span{Hi: cut}); err != nil {
		return err
	}
	if last != g.lastSlot {
		g.endQuery()
	}
	g.lastSlot = last
	return g.send(vectors, column.Span{Lo: cut, Hi: len(slots)})
}

func (g *grouper) send(vectors []*column.Vector, rows column.Span) error {
	if rows.Len() == 0 {
		return nil
	}
	if g.feeding == nil {
		if g.queries.Full() {
			if err := g.collect(); err != nil {
				return err
			}
		}
		blocks := make(chan duckdb.Block, 2)
		g.feeding = blocks
		g.queries.Add(func(ctx context.Context) (*block, error) { return g.query(ctx, blocks) })
	}
	g.feeding <- duckdb.Block{Vectors: vectors, Rows: rows}
	return nil
}

func (g *grouper) endQuery() {
	if g.feeding != nil {
		close(g.feeding)
		g.feeding = nil
	}
}

func (g *grouper) collect() error {
	computed, err := g.queries.Take()
	if err == nil {
		g.table.blocks = append(g.table.blocks, computed)
	}
	return err
}

func (g *grouper) query(ctx context.Context, blocks <-chan duckdb.Block) (*block, error) {
	defer func() {
		for range blocks { // so that the scan never waits for a query that has failed
		}
	}()
	db, err := duckdb.Calculator()
	if err != nil {
		return nil, err
	}
	a := g.aggregate
	open := func(context.Context, []int) <-chan duckdb.Block { return blocks }
	feed := duckdb.Feed{Columns: a.feedColumns(), Open: open}
	sql := fmt.Sprintf("SELECT %s, %s%s GROUP BY 1", duckdb.Name(slotColumn), a.value(), a.from())
	columns, err := db.Columns(ctx, sql, feed)
	if err != nil {
		return nil, g.run.blame(err)
	}
	return newBlock(columns[0].Ints, &columns[1], &a.ofNone), nil
}
