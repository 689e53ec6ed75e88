// Package sql runs a user's query over a database or a dataset.
package sql

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// Request is a user's query.
type Request struct {
	Query string `json:"query"`
	// Files are the absolute paths of the files that it may read, besides the source's tables.
	Files []string `json:"files"`
	// MemoryLimit is the bytes beyond which it spills, or 0 to suit the result's size.
	MemoryLimit int64 `json:"memory_limit"`
	// SkipUnavailable leaves out of the tables the variables that cannot be read.
	SkipUnavailable bool `json:"skip_unavailable"`
}

// Query checks a user's query over a source's tables, and returns a table that runs it whenever it is read.
func Query(ctx context.Context, source scan.Source, request Request) (table *result.Table, err error) {
	if err := duckdb.RefuseUnconfinedCalls(request.Query); err != nil {
		return nil, err
	}
	for _, path := range request.Files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil, fault.New(fault.Usage, "`files` names %s, which is not a file; name each file itself", path)
		}
	}
	if d := scan.DatasetOf(source); d != nil {
		table, err = parquetQuery(ctx, d, request)
	} else {
		table, err = fedQuery(ctx, source, request)
	}
	if err != nil {
		return nil, err
	}
	if err := keepLabels(ctx, source, request.Query, table); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

// mentions reports whether a query has an entity's name as a word.
func mentions(sql string, e *schema.Entity) bool {
	return regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(e.Name) + `(\W|$)`).MatchString(sql)
}

func columnsOf(ctx context.Context, db *duckdb.DB, query string) (*arrow.Schema, error) {
	reader, err := db.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return reader.Schema(), nil
}

// reopen runs a query that must still give the columns that its consumers were promised.
func reopen(ctx context.Context, db *duckdb.DB, query string, columns *arrow.Schema) (array.RecordReader, error) {
	reader, err := db.Query(ctx, query)
	if err == nil && !reader.Schema().Equal(columns) {
		reader.Release()
		return nil, errOtherColumns
	}
	return reader, err
}

var (
	errOtherColumns = fault.New(fault.Usage,
		"the query now gives other columns than when it was made, as a file that it reads has changed; make it again")
	errForbidden = errors.New("a query writes nothing, and reads only the tables and the files named with `files`")
)

// explain adds the way out to those of DuckDB's errors that have one.
func explain(err error) error {
	if errors.Is(err, duckdb.ErrMemory) {
		return fault.New(fault.Output, "%w. Ask for fewer rows or columns, or give more with `memory_limit`", err)
	}
	if err == nil || !strings.HasPrefix(err.Error(), "Permission Error") {
		return err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return fault.New(fault.Usage, "%w. DuckDB says: %s", errForbidden, cause)
}
