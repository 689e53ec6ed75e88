package query

import (
	"context"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/result"
)

// Dataset checks a user's query over a dataset's tables, and returns a table that runs it whenever it is read.
func Dataset(ctx context.Context, d *dataset.Dataset, sql string) (*result.Table, error) {
	if err := d.Unchanged(); err != nil {
		return nil, err
	}
	db, err := Open(ctx, d.Views(), 0)
	if err != nil {
		return nil, err
	}
	checked, err := db.Query(ctx, sql)
	if err != nil {
		db.Close()
		return nil, blame(ctx, d, err)
	}
	columns := checked.Schema()
	checked.Release()
	open := func(ctx context.Context) (array.RecordReader, error) {
		if err := d.Unchanged(); err != nil {
			return nil, err
		}
		reader, err := db.Query(ctx, sql)
		// Consumers read each batch by the schema that they were promised.
		if err == nil && !reader.Schema().Equal(columns) {
			reader.Release()
			return nil, fault.New(fault.Usage, "the query now gives other columns than when it was made, as a file that it reads has changed; make it again")
		}
		return reader, err
	}
	batches := func(ctx context.Context) result.Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			for batch, err := range result.Drain(open)(ctx) {
				if !yield(batch, blame(ctx, d, err)) {
					return
				}
			}
		}
	}
	return &result.Table{Schema: columns, Rows: result.UnknownRows, Batches: batches, OnClose: db.Close}, nil
}

var mistakeInQuery = regexp.MustCompile(`^(Parser|Binder|Catalog|Conversion) Error`)

// blame tells a damaged file from a bad query, which DuckDB's errors do not.
func blame(ctx context.Context, d *dataset.Dataset, err error) error {
	if err == nil || fault.KindOf(err) != fault.Usage || mistakeInQuery.MatchString(err.Error()) {
		return err
	}
	for _, files := range d.Parts {
		for _, file := range files {
			if hash, _ := engine.HashFile(ctx, file.FullPath); hash != file.SHA256 && ctx.Err() == nil {
				return fault.New(fault.OutputCorruption, "%s is damaged; extract again with --resume to repair it. DuckDB says: %v", file.Path, err)
			}
		}
	}
	return err
}
