package validate

import (
	"context"
	"fmt"
	"maps"
	"slices"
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

// columnsPerQuery bounds DuckDB's memory, which has buffers for every column that it reads.
const columnsPerQuery = 200

// narrowLayouts divides a table's columns. Each division has the key, and the states of its variables.
func narrowLayouts(whole *layout.Layout) (narrow []*layout.Layout) {
	isState := func(c layout.Column) bool { return c.Role == layout.State }
	others := slices.DeleteFunc(slices.Clone(whole.Columns), isState)
	if len(others) <= columnsPerQuery {
		return []*layout.Layout{whole}
	}
	var key []layout.Column
	if i := whole.KeyColumn(); i >= 0 {
		key = whole.Columns[i : i+1]
		others = slices.Delete(others, i, i+1)
	}
	for some := range slices.Chunk(others, columnsPerQuery) {
		columns := slices.Concat(key, some)
		for _, c := range some {
			if c.Nullable() {
				columns = append(columns, whole.Columns[whole.FindVariable(layout.State, c.Variable)])
			}
		}
		narrow = append(narrow, &layout.Layout{Entity: whole.Entity, Columns: columns})
	}
	return narrow
}

func selectColumns(file *dataset.File, columns *layout.Layout) string {
	selected := make([]string, len(columns.Columns))
	for i, c := range columns.Columns {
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
	found := newContent()
	for i, columns := range narrowLayouts(file.Layout) {
		report := func(int64) {}
		if i == 0 {
			report = r.advance
		}
		some, err := digestColumns(ctx, db, file, columns, report)
		if err != nil {
			return nil, err
		}
		found.Rows = some.Rows
		maps.Copy(found.Sums, some.Sums)
		maps.Copy(found.counters, some.counters)
	}
	return found, nil
}

func digestColumns(
	ctx context.Context, db *duckdb.DB, file *dataset.File, wanted *layout.Layout, report func(rows int64),
) (*content, error) {
	reader, err := db.Query(ctx, selectColumns(file, wanted))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	columns := newArrowColumns(file.Path, wanted)
	found := newContent()
	var hasher digest.Hasher
	for reader.Next() {
		columns.batch = reader.RecordBatch()
		rows := columns.batch.NumRows()
		if err := found.addBatch(&hasher, wanted, int(rows), columns.read); err != nil {
			return nil, err
		}
		report(rows)
	}
	return found, reader.Err()
}

// arrowColumns turns the columns of DuckDB's batches into vectors.
type arrowColumns struct {
	path         string
	columns      []layout.Column
	stateColumns []int // of each nullable column
	batch        arrow.RecordBatch
	vector       column.Vector
}

func newArrowColumns(path string, l *layout.Layout) *arrowColumns {
	a := &arrowColumns{path: path, columns: l.Columns, stateColumns: make([]int, len(l.Columns))}
	for i, c := range l.Columns {
		if c.Nullable() {
			a.stateColumns[i] = l.FindVariable(layout.State, c.Variable)
		}
	}
	return a
}

func (a *arrowColumns) read(col int) (foundColumn, error) {
	c := a.columns[col]
	values := a.batch.Column(col)
	var states []uint8
	if c.Nullable() {
		states = a.batch.Column(a.stateColumns[col]).(*array.Uint8).Values()
	} else {
		states = make([]uint8, values.Len())
	}
	if !nullsMatchStates(values.NullBitmapBytes(), values.Data().Offset(), states) {
		const format = "%s, column %s: its nulls disagree with its states"
		return foundColumn{}, fault.New(fault.Validation, format, a.path, c.Name)
	}
	if ints, ok := values.(*array.Int32); ok {
		entries := a.vector.SetSmall(column.SmallEntries, len(states))
		if fitSmall(entries, ints.Values(), states) {
			return foundColumn{vector: &a.vector}, nil
		}
	}
	appendRows(a.vector.SetPlain(c.Type()), values, states)
	return foundColumn{vector: &a.vector}, nil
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
