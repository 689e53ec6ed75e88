package sql

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// fedQuery runs over a database, or over a source with variables of the user's. DuckDB reads its scans.
func fedQuery(ctx context.Context, source scan.Source, request Request) (*result.Table, error) {
	c := duckdb.Confinement{
		Views:       map[string]duckdb.View{},
		Readable:    request.Files,
		MemoryLimit: request.MemoryLimit,
	}
	var notes []string
	var rows int64
	for _, e := range source.Schema().Entities {
		columns := source.Layout(e).AsRead()
		if request.SkipUnavailable && mentions(request.Query, e) {
			skipped, err := scan.Skip(ctx, source, e, columns)
			if err != nil {
				return nil, err
			}
			columns = skipped.From(columns)
			notes = append(notes, skipped.Notes(e)...)
		}
		if len(columns) > 0 {
			c.Views[e.Name] = duckdb.View{Feed: feedOf(source, e, columns)}
		}
		if mentions(request.Query, e) {
			rows = max(rows, int64(engine.CountedRows(e)*len(columns)))
		}
	}
	c.ThreadMemory = duckdb.ThreadMemoryToSort(rows)
	db, err := duckdb.OpenConfined(ctx, c)
	if err != nil {
		return nil, err
	}
	columns, err := columnsOf(ctx, db, request.Query)
	if err != nil {
		db.Close()
		return nil, explain(err)
	}
	open := func(ctx context.Context) (array.RecordReader, error) { return reopen(ctx, db, request.Query, columns) }
	batches := func(ctx context.Context) result.Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			for batch, err := range result.Drain(open)(ctx) {
				if !yield(batch, explain(err)) {
					return
				}
			}
		}
	}
	table := &result.Table{Schema: columns, Rows: result.UnknownRows, Batches: batches, OnClose: db.Close}
	table.Notes = notes
	return table, nil
}

// feedOf scans only the columns that a query turns out to use.
func feedOf(source scan.Source, e *schema.Entity, columns []layout.Column) *duckdb.Feed {
	feed := &duckdb.Feed{}
	for _, c := range columns {
		feed.Columns = append(feed.Columns, duckdb.FeedColumn{Name: c.Name, Type: c.Type()})
	}
	feed.Open = func(ctx context.Context, wanted []int) <-chan duckdb.Block {
		blocks := make(chan duckdb.Block)
		go func() {
			var err error
			defer func() {
				if err != nil {
					blocks <- duckdb.Block{Err: err}
				}
				close(blocks)
			}()
			defer fault.Recover(&err)
			err = send(ctx, source, e, columns, wanted, blocks)
		}()
		return blocks
	}
	return feed
}

func send(
	ctx context.Context, source scan.Source, e *schema.Entity, all []layout.Column, wanted []int,
	blocks chan<- duckdb.Block,
) error {
	var columns []layout.Column
	for _, i := range wanted {
		columns = append(columns, all[i])
	}
	planned, err := source.Scan(ctx, scan.Request{Entity: e, Columns: columns})
	if err != nil {
		return err
	}
	return scan.Map(ctx, planned, scan.Cloner(columns, scan.Nulls), func(vectors []*column.Vector) error {
		block := duckdb.Block{Vectors: make([]*column.Vector, len(all)), Rows: column.Span{Hi: vectors[0].Len()}}
		for i, v := range vectors {
			block.Vectors[wanted[i]] = v
		}
		blocks <- block
		return ctx.Err()
	})
}
