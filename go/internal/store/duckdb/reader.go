package duckdb

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/base/parallel"
)

// reader streams a query's result, a chunk at a time, in DuckDB's memory.
type reader struct {
	*session
	statement  bindings.PreparedStatement
	options    bindings.ArrowOptions
	schema     *arrow.Schema
	references atomic.Int64

	started, ended bool
	result         bindings.Result
	converting     *parallel.Pipeline[arrow.RecordBatch]
	current        arrow.RecordBatch
	err            error
}

// Query checks one SELECT and returns a reader that runs it at the first Next, in bounded memory.
// DuckDB's complaints, here or from the reader, are of kind fault.Usage.
func (db *DB) Query(ctx context.Context, sql string, feeds ...Feed) (array.RecordReader, error) {
	s, err := db.connect(ctx, feeds...)
	if err != nil {
		return nil, err
	}
	r := &reader{session: s}
	r.references.Store(1)
	r.converting = parallel.NewPipeline(ctx, parallel.Cores()+1, arrow.RecordBatch.Release)
	bindings.ConnectionGetArrowOptions(s.connection, &r.options)
	r.statement, err = s.prepare(sql)
	if err == nil {
		r.schema, err = arrowSchema(r.options, r.statement)
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

// Rows returns the whole of a small result of numbers and text.
func (db *DB) Rows(ctx context.Context, sql string) (rows [][]any, err error) {
	reader, err := db.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		for i := range int(batch.NumRows()) {
			rows = append(rows, rowOf(batch, i))
		}
	}
	return rows, reader.Err()
}

func rowOf(batch arrow.RecordBatch, i int) []any {
	row := make([]any, batch.NumCols())
	for c, column := range batch.Columns() {
		row[c] = column.GetOneForMarshal(i)
		if text, ok := row[c].(string); ok {
			row[c] = strings.Clone(text) // it points into the batch
		}
	}
	return row
}

func (r *reader) Next() bool {
	r.dropCurrent()
	// Making Arrow of a chunk costs DuckDB as much as reading it, so several are converted at once.
	for !r.ended && !r.converting.Full() {
		r.convertNextChunk()
	}
	if r.err == nil && !r.converting.Empty() {
		r.current, r.err = r.converting.Take()
	}
	return r.current != nil
}

// convertNextChunk queues the next chunk's batch or, after the chunks before it, the error that ends the result.
func (r *reader) convertNextChunk() {
	chunk, err := r.fetch()
	r.ended = chunk.Ptr == nil
	if r.ended && err == nil {
		return
	}
	r.converting.Add(func(context.Context) (arrow.RecordBatch, error) {
		if err != nil {
			return nil, err
		}
		defer bindings.DestroyDataChunk(&chunk)
		return arrowBatch(r.options, r.schema, chunk)
	})
}

// fetch returns no chunk at the end of the result, or with an error.
func (r *reader) fetch() (chunk bindings.DataChunk, _ error) {
	if err := r.ctx.Err(); err != nil {
		return chunk, err
	}
	if !r.started {
		r.started = true
		if bindings.ExecutePreparedStreaming(r.statement, &r.result) == bindings.StateError {
			return chunk, r.failure(bindings.ResultError(&r.result))
		}
	}
	chunk = bindings.FetchChunk(r.result)
	if chunk.Ptr != nil {
		return chunk, nil
	}
	if message := bindings.ResultError(&r.result); message != "" {
		return chunk, r.failure(message)
	}
	return chunk, r.ctx.Err()
}

func (r *reader) dropCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *reader) Release() {
	if r.references.Add(-1) > 0 {
		return
	}
	r.dropCurrent()
	r.converting.Close()
	if r.started {
		bindings.DestroyResult(&r.result)
	}
	bindings.DestroyPrepare(&r.statement)
	bindings.DestroyArrowOptions(&r.options)
	r.close()
}

func (r *reader) Retain()                        { r.references.Add(1) }
func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return r.err }
