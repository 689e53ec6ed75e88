package query

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/dataset"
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
	open := func(ctx context.Context) (array.RecordReader, error) {
		if err := d.Unchanged(); err != nil {
			return nil, err
		}
		return db.Query(ctx, sql)
	}
	reader, err := open(ctx)
	if err != nil {
		db.Close()
		return nil, err
	}
	defer reader.Release()
	return &result.Table{Schema: reader.Schema(), Rows: result.UnknownRows, Batches: result.Drain(open), OnClose: db.Close}, nil
}
