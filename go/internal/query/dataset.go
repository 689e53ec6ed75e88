package query

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/dataset"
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
		return nil, err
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
	return &result.Table{Schema: columns, Rows: result.UnknownRows, Batches: result.Drain(open), OnClose: db.Close}, nil
}
