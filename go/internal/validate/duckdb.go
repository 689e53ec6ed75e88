package validate

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/column"
	"rxdb/go/internal/dataset"
	"rxdb/go/internal/digest"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/query"
	"rxdb/go/internal/table"
)

// duckDBMemory is where DuckDB starts to spill to a temporary folder.
const duckDBMemory = 900 << 20

// checkWithDuckDB repeats the checks with a reader that shares no code with the writer.
func (r *run) checkWithDuckDB(ctx context.Context) error {
	db, err := query.Open(ctx, r.Views(), duckDBMemory)
	if fault.KindOf(err) == fault.OutputCorruption {
		for _, c := range []check{checkDuckDBKeys, checkDuckDBFrequencies, checkDuckDBFingerprint} {
			r.fail(c, "%v", err)
		}
		return nil
	} else if err != nil {
		return err
	}
	defer db.Close()
	for _, t := range r.Tables {
		for _, test := range r.keyTests(t) {
			rows, err := db.Rows(ctx, fmt.Sprintf("SELECT count(*), min(example) FROM (%s) AS wrong(example)", test.sql))
			if err != nil {
				err = r.absorb(checkDuckDBKeys, fault.Wrap(fault.Validation, err, "%s", t.Entity.Name))
			} else if fmt.Sprint(rows[0][0]) != "0" {
				r.fail(checkDuckDBKeys, "%s: %v %s, such as %q", t.Entity.Name, rows[0][0], test.failure, rows[0][1])
			}
			if err != nil {
				return err
			}
		}
	}
	return r.eachFile(ctx, func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error {
		found, err := r.digestWithDuckDB(ctx, db, file)
		if err != nil {
			r.fail(checkDuckDBFingerprint, "%s was not read to its end", file.Path)
			return r.absorb(checkDuckDBFrequencies, err)
		}
		r.compare(checkDuckDBFrequencies, checkDuckDBFingerprint, file, record, found)
		return nil
	})
}

// keyTest is a query for the keys that are wrong in one way.
type keyTest struct{ sql, failure string }

func (r *run) keyTests(t *dataset.Table) []keyTest {
	e := t.Entity
	if e.IsRoot() {
		return nil
	}
	name := func(l *table.Layout, col int) string { return query.Name(l.Columns[col].Name) }
	from, key := query.Name(e.Name), name(t.Layout, t.KeyColumn())
	tests := []keyTest{{fmt.Sprintf("SELECT %s FROM %s GROUP BY 1 HAVING count(*) > 1", key, from), "keys are not unique"}}
	if e.IsRecord() {
		scope, prefix, seq := "''", "''", name(t.Layout, t.Find(table.Seq, e))
		if col := t.Find(table.Code, e.Scope()); col >= 0 {
			scope, prefix = name(t.Layout, col), name(t.Layout, col)+" || ':'"
		}
		tests = append(tests,
			keyTest{fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS DISTINCT FROM %[3]s || %[4]s", key, from, prefix, seq), "keys are not their area and number"},
			keyTest{fmt.Sprintf("SELECT %s FROM %s GROUP BY 1 HAVING min(%s) != 1 OR max(%[3]s) != count(*)", scope, from, seq), "areas are not numbered from 1 without gaps"})
	}
	if e.Parent.IsRoot() {
		return tests
	}
	// Joining on a hash of the parent's other generated columns keeps the join narrow.
	parent := r.Table(e.Parent)
	var ours, theirs []string
	for i, c := range parent.Columns {
		if c.Generated() && c.Role != table.Pos {
			ours, theirs = append(ours, "c."+name(t.Layout, t.Find(c.Role, c.Entity))), append(theirs, "p."+name(parent.Layout, i))
		}
	}
	ourKey := "c." + name(t.Layout, t.Find(parent.Columns[parent.KeyColumn()].Role, e.Parent))
	return append(tests, keyTest{
		fmt.Sprintf("SELECT %s FROM %s c ANTI JOIN %s p ON %[1]s = p.%[4]s AND hash(%[5]s) = hash(%[6]s)",
			ourKey, from, query.Name(e.Parent.Name), name(parent.Layout, parent.KeyColumn()), strings.Join(ours, ", "), strings.Join(theirs, ", ")),
		"rows have no matching " + e.Parent.Name,
	})
}

// digestWithDuckDB reads every value of a file through DuckDB.
func (r *run) digestWithDuckDB(ctx context.Context, db *query.DB, file *dataset.File) (*content, error) {
	selected := make([]string, len(file.Columns))
	for i, c := range file.Columns {
		if selected[i] = query.Name(c.Name); c.Role == table.State {
			selected[i] = fmt.Sprintf("(CASE %s WHEN 'valid' THEN 0 WHEN 'missing' THEN 1 WHEN 'not_applicable' THEN 2 ELSE 3 END)::UTINYINT", selected[i])
		}
	}
	if _, err := file.Footer(); err != nil { // the columns' types are taken for granted below
		return nil, err
	}
	reader, err := db.Query(ctx, fmt.Sprintf("SELECT %s FROM read_parquet(%s, hive_partitioning = false)", strings.Join(selected, ", "), query.Path(file.FullPath)))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	stateColumns := make([]int, len(file.Columns))
	for i, c := range file.Columns {
		if c.Nullable() {
			stateColumns[i] = file.FindVariable(table.State, c.Variable)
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
	values := into.Own(t)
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
