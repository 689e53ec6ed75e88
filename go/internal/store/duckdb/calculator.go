package duckdb

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/model/column"
)

// Calculator is the process's one database for expressions, which can reach no file and holds nothing between queries.
// It starts no thread: each query runs on its caller's, so callers choose how many run at once.
var Calculator = sync.OnceValues(func() (*DB, error) {
	db := &DB{limits: limitsFor(memoryFor(wideThreadMemory), wideThreadMemory)}
	db.limits.threads = 1
	if err := db.start(); err != nil {
		return nil, err
	}
	if err := db.createViews(context.Background(), nil); err != nil {
		return nil, err
	}
	// Otherwise 0 / 0 is NaN, which DuckDB takes for greater than any number: an empty dwelling would be overcrowded.
	return db, db.confine(context.Background(), nil, "SET GLOBAL ieee_floating_point_ops = false")
})

// Columns returns the whole result of a query whose columns are BIGINT, DOUBLE or VARCHAR. A null is missing.
func (db *DB) Columns(ctx context.Context, sql string, feeds ...Feed) ([]column.Values, error) {
	reader, err := db.Query(ctx, sql, feeds...)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	columns := make([]column.Values, reader.Schema().NumFields())
	for reader.Next() {
		for i, piece := range reader.RecordBatch().Columns() {
			appendArray(&columns[i], piece)
		}
	}
	return columns, reader.Err()
}

func appendArray(values *column.Values, piece arrow.Array) {
	first := values.Len()
	switch piece := piece.(type) {
	case *array.Int64:
		values.Type = column.Int64
		values.Ints = append(values.Ints, piece.Int64Values()...)
	case *array.Float64:
		values.Type = column.Float64
		values.Reals = append(values.Reals, piece.Float64Values()...)
	case *array.String:
		values.Type = column.Text
		for i := range piece.Len() {
			values.Bytes = append(values.Bytes, piece.Value(i)...)
			values.EndText()
		}
	}
	for i := 0; piece.NullN() > 0 && i < piece.Len(); i++ {
		if piece.IsNull(i) {
			values.SetState(first+i, column.Missing)
		}
	}
}

// TypeOf checks a query without running it, and returns the type of its first column.
func (db *DB) TypeOf(ctx context.Context, sql string, feeds ...Feed) (arrow.DataType, error) {
	reader, err := db.Query(ctx, sql, feeds...)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return reader.Schema().Field(0).Type, nil
}
