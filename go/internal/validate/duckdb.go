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

// digestWithDuckDB reads every value of a file through DuckDB.
func (r *run) digestWithDuckDB(ctx context.Context, db *duckdb.DB, file *dataset.File) (*content, error) {
	selected := make([]string, len(file.Columns))
	for i, c := range file.Columns {
		if selected[i] = duckdb.Name(c.Name); c.Role == layout.State {
			selected[i] = fmt.Sprintf("(CASE %s WHEN 'valid' THEN 0 WHEN 'missing' THEN 1 WHEN 'not_applicable' THEN 2 ELSE 3 END)::UTINYINT", selected[i])
		}
	}
	if _, err := file.Footer(); err != nil { // the columns' types are taken for granted below
		return nil, err
	}
	reader, err := db.Query(ctx, fmt.Sprintf("SELECT %s FROM %s", strings.Join(selected, ", "), duckdb.Parquet(file.FullPath)))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	stateColumns := make([]int, len(file.Columns))
	for i, c := range file.Columns {
		if c.Nullable() {
			stateColumns[i] = file.FindVariable(layout.State, c.Variable)
		}
	}
	found := newContent()
	var hasher digest.Hasher
	var vector column.Vector
	for reader.Next() {
		batch := reader.RecordBatch()
		err := found.addBatch(&hasher, file.Layout, int(batch.NumRows()), func(i int) (*column.Vector, error) {
			var states []uint8
			if file.Columns[i].Nullable() {
				states = batch.Column(stateColumns[i]).(*array.Uint8).Values()
			}
			if !fromArrow(batch.Column(i), file.Columns[i].Type(), states, &vector) {
				return nil, fault.New(fault.Validation, "%s, column %s: its nulls disagree with its states", file.Path, file.Columns[i].Name)
			}
			return &vector, nil
		})
		if err != nil {
			return nil, err
		}
		r.advance(batch.NumRows())
	}
	return found, reader.Err()
}

// fromArrow converts an array and its rows' states, if these agree with its nulls.
func fromArrow(from arrow.Array, t column.Type, states []uint8, into *column.Vector) bool {
	if states == nil {
		states = make([]uint8, from.Len())
	}
	validity, offset := from.NullBitmapBytes(), from.Data().Offset()
	var wrong uint8
	for row, state := range states {
		valid := uint8(1)
		if len(validity) > 0 {
			valid = validity[(offset+row)/8] >> ((offset + row) % 8) & 1
		}
		wrong |= (state&1 + state>>1 + valid) ^ 1 // exactly one of missing, not applicable and valid
	}
	if wrong != 0 {
		return false
	}
	if ints, ok := from.(*array.Int32); ok && fitSmall(into.SetSmall(column.SmallEntries, len(states)), ints.Values(), states) {
		return true
	}
	values := into.SetPlain(t)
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
	return true
}

func fitSmall(codes []uint8, ints []int32, states []uint8) bool {
	var largest uint32
	for row, state := range states {
		valid := uint32((int32(state) - 1) >> 8) // all ones or zero
		value := uint32(ints[row]) & valid
		codes[row], largest = uint8(value|(column.SmallCodes-1+uint32(state))&^valid), max(largest, value)
	}
	return largest < column.SmallCodes
}
