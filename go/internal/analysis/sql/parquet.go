package sql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// datasetQuery is a query that DuckDB has accepted, with the only files of the dataset that it can reach.
type datasetQuery struct {
	Request
	dataset      *dataset.Dataset
	files        []*dataset.File
	db           *duckdb.DB
	columns      *arrow.Schema
	threadMemory int64
}

// parquetQuery has DuckDB read a dataset's files itself.
func parquetQuery(ctx context.Context, d *dataset.Dataset, request Request) (*result.Table, error) {
	q := &datasetQuery{Request: request, dataset: d, threadMemory: duckdb.ThreadMemoryToSort(0)}
	tables := namedTables(d, request.Query)
	err := q.prepare(ctx, tables)
	if errors.Is(err, errForbidden) { // a table's name can be computed, as in query_table
		tables = d.Tables
		err = q.prepare(ctx, tables)
	}
	if err == nil {
		err = q.makeRoomToSort(ctx, tables)
	}
	if err != nil {
		return nil, err
	}
	return &result.Table{Schema: q.columns, Rows: result.UnknownRows, Batches: q.batches, OnClose: q.db.Close}, nil
}

// namedTables guesses which tables a query reads. A wrong guess costs only time, as DuckDB is denied the others.
func namedTables(d *dataset.Dataset, sql string) (tables []*dataset.StoredTable) {
	for _, t := range d.Tables {
		if mentions(sql, t.Entity) {
			tables = append(tables, t)
		}
	}
	return tables
}

// prepare checks the tables' files, and has a DuckDB that can read no others check the query.
func (q *datasetQuery) prepare(ctx context.Context, tables []*dataset.StoredTable) (err error) {
	q.files = filesOf(tables)
	if err := q.verify(ctx); err != nil {
		return err
	}
	q.db, err = duckdb.OpenConfined(ctx, q.confinement())
	if fault.KindOf(err) == fault.OutputCorruption {
		return cmp.Or(dataset.Verify(ctx, filesOf(q.dataset.Tables)), err)
	}
	if err != nil {
		return err
	}
	if q.columns, err = columnsOf(ctx, q.db, q.Query); err != nil {
		q.db.Close()
		return q.blame(ctx, err)
	}
	return nil
}

func (q *datasetQuery) confinement() duckdb.Confinement {
	c := duckdb.Confinement{
		Views:        map[string]duckdb.View{},
		Readable:     slices.Clone(q.Files),
		MemoryLimit:  q.MemoryLimit,
		ThreadMemory: q.threadMemory,
	}
	for _, t := range q.dataset.Tables {
		name := t.Entity.Name
		c.Views[name] = duckdb.View{SelectList: selectList(t.Layout), Paths: q.dataset.Files(name)}
	}
	for _, file := range q.files {
		c.Readable = append(c.Readable, file.FullPath)
	}
	return c
}

// makeRoomToSort starts again with more memory, if the result may be too large to sort in the usual amount.
func (q *datasetQuery) makeRoomToSort(ctx context.Context, tables []*dataset.StoredTable) error {
	var rows int64
	for _, t := range tables {
		rows = max(rows, int64(t.Rows))
	}
	needed := duckdb.ThreadMemoryToSort(rows * int64(q.columns.NumFields()))
	if needed <= q.threadMemory {
		return nil
	}
	q.db.Close() // its settings are locked
	q.threadMemory = needed
	return q.prepare(ctx, tables)
}

func filesOf(tables []*dataset.StoredTable) (files []*dataset.File) {
	for _, t := range tables {
		files = append(files, t.Files...)
	}
	return files
}

// verify fails unless the dataset is the one that was loaded.
func (q *datasetQuery) verify(ctx context.Context) error {
	if err := q.dataset.Unchanged(); err != nil {
		return err
	}
	return dataset.Verify(ctx, q.files)
}

func (q *datasetQuery) open(ctx context.Context) (array.RecordReader, error) {
	if err := q.verify(ctx); err != nil {
		return nil, err
	}
	return reopen(ctx, q.db, q.Query, q.columns)
}

// batches gives a batch only once the files are known to have outlasted its making.
func (q *datasetQuery) batches(ctx context.Context) result.Batches {
	// Looking at a few files costs less than making a batch. Where there are many, several batches share a look.
	batchesPerLook := min(1+len(q.files)/4, 32)
	return func(yield func(arrow.RecordBatch, error) bool) {
		var held heldBatches
		defer held.drop()
		for batch, err := range result.Drain(q.open)(ctx) {
			if err != nil {
				yield(nil, q.blame(ctx, err))
				return
			}
			held.add(batch)
			if len(held) < batchesPerLook {
				continue
			}
			changed := dataset.Verify(ctx, q.files)
			if !held.pass(changed, yield) {
				return
			}
		}
		held.pass(q.verify(ctx), yield)
	}
}

// blame tells a changed file from a bad query, which DuckDB's errors do not.
func (q *datasetQuery) blame(ctx context.Context, err error) error {
	if fault.KindOf(err) != fault.Usage {
		return explain(err)
	}
	return cmp.Or(q.verify(ctx), explain(err))
}
