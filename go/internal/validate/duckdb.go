package validate

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// duckDBMemory is where DuckDB starts to spill to a temporary folder. Each of its threads needs buffers.
var duckDBMemory = func() int64 { return int64(600+150*parallel.Cores()) << 20 }

// checkWithDuckDB repeats the checks with a reader that shares no code with the writer.
func (r *run) checkWithDuckDB(ctx context.Context) error {
	db, err := duckdb.Open(ctx, r.Views(), duckDBMemory())
	if fault.KindOf(err) == fault.OutputCorruption {
		for _, c := range []check{checkDuckDBKeys, checkDuckDBFrequencies, checkDuckDBFingerprint} {
			r.fail(c, "%v", err)
		}
		return nil
	}
	if duckdb.Starved(err) {
		return unfinishedCheck(err)
	}
	if err != nil {
		return err
	}
	defer db.Close()
	if err := r.checkKeysWithDuckDB(ctx, db); err != nil {
		return err
	}
	return r.eachFile(ctx, func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error {
		found, err := r.digestWithDuckDB(ctx, db, file)
		if duckdb.Starved(err) {
			return unfinishedCheck(err)
		}
		if err != nil {
			r.fail(checkDuckDBFingerprint, "%s was not read to its end", file.Path)
			return r.absorb(checkDuckDBFrequencies, err)
		}
		r.compare(checkDuckDBFrequencies, checkDuckDBFingerprint, file, record, found)
		return nil
	})
}

// unfinishedCheck keeps a want of memory or disk from being taken for a finding.
func unfinishedCheck(cause error) error {
	const format = "the level full could not be checked, which says nothing against the dataset; " +
		"the level reaggregate needs far less memory and no disk. %w"
	return fault.New(fault.Output, format, cause)
}

// stateNumbers is SQL for a state column as column.State. Any other text is 3.
const stateNumbers = "(CASE %s WHEN 'valid' THEN 0 WHEN 'missing' THEN 1 WHEN 'not_applicable' THEN 2 ELSE 3 END)" +
	"::UTINYINT"

func selectAll(file *dataset.File) string {
	selected := make([]string, len(file.Columns))
	for i, c := range file.Columns {
		selected[i] = duckdb.Name(c.Name)
		if c.Role == layout.State {
			selected[i] = fmt.Sprintf(stateNumbers, selected[i])
		}
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(selected, ", "), duckdb.Parquet(file.FullPath))
}

// digestWithDuckDB reads every value of a file through DuckDB.
func (r *run) digestWithDuckDB(ctx context.Context, db *duckdb.DB, file *dataset.File) (*content, error) {
	if _, err := file.Footer(); err != nil { // the columns' types are taken for granted below
		return nil, err
	}
	reader, err := db.Query(ctx, selectAll(file))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	columns := newArrowColumns(file)
	found := newContent()
	var hasher digest.Hasher
	for reader.Next() {
		columns.batch = reader.RecordBatch()
		rows := columns.batch.NumRows()
		if err := found.addBatch(&hasher, file.Layout, int(rows), columns.read); err != nil {
			return nil, err
		}
		r.advance(rows)
	}
	return found, reader.Err()
}

// arrowColumns turns the columns of DuckDB's batches into vectors.
type arrowColumns struct {
	file         *dataset.File
	stateColumns []int // of each nullable column
	batch        arrow.RecordBatch
	vector       column.Vector
}

func newArrowColumns(file *dataset.File) *arrowColumns {
	a := &arrowColumns{file: file, stateColumns: make([]int, len(file.Columns))}
	for i, c := range file.Columns {
		if c.Nullable() {
			a.stateColumns[i] = file.FindVariable(layout.State, c.Variable)
		}
	}
	return a
}

func (a *arrowColumns) read(col int) (*column.Vector, error) {
	c := a.file.Columns[col]
	values := a.batch.Column(col)
	var states []uint8
	if c.Nullable() {
		states = a.batch.Column(a.stateColumns[col]).(*array.Uint8).Values()
	} else {
		states = make([]uint8, values.Len())
	}
	if !nullsMatchStates(values.NullBitmapBytes(), values.Data().Offset(), states) {
		const format = "%s, column %s: its nulls disagree with its states"
		return nil, fault.New(fault.Validation, format, a.file.Path, c.Name)
	}
	if ints, ok := values.(*array.Int32); ok {
		entries := a.vector.SetSmall(column.SmallEntries, len(states))
		if fitSmall(entries, ints.Values(), states) {
			return &a.vector, nil
		}
	}
	appendRows(a.vector.SetPlain(c.Type()), values, states)
	return &a.vector, nil
}

func appendRows(values *column.Values, from arrow.Array, states []uint8) {
	for row, state := range states {
		if state != uint8(column.Valid) {
			values.AppendNull(column.State(state))
			continue
		}
		switch from := from.(type) {
		case *array.Int32:
			values.Ints = append(values.Ints, int64(from.Value(row)))
		case *array.Int64:
			values.Ints = append(values.Ints, from.Value(row))
		case *array.Float64:
			values.Reals = append(values.Reals, from.Value(row))
		case *array.String:
			values.Bytes = append(values.Bytes, from.Value(row)...)
			values.EndText()
		}
	}
}
