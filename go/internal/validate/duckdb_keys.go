package validate

import (
	"context"
	"fmt"
	"strings"

	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// keysPerQuery bounds DuckDB's hash tables, which cannot always spill.
const keysPerQuery = 3 << 20

// keyTest is a query for the keys that are wrong in one way.
type keyTest struct{ place, sql, failure string }

func (r *run) checkKeysWithDuckDB(ctx context.Context, db *duckdb.DB) error {
	for _, t := range r.Tables {
		for _, test := range r.keyTests(t) {
			rows, err := db.Rows(ctx, fmt.Sprintf("SELECT count(*), min(example) FROM (%s) AS wrong(example)", test.sql))
			if duckdb.Starved(err) {
				return unfinishedCheck(err)
			}
			if err == nil && fmt.Sprint(rows[0][0]) != "0" {
				r.fail(checkDuckDBKeys, "%s: %v %s, such as %q", test.place, rows[0][0], test.failure, rows[0][1])
			}
			if err := r.absorb(checkDuckDBKeys, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func columnName(l *layout.Layout, col int) string { return duckdb.Name(l.Columns[col].Name) }

// keyTests takes records file by file. That covers the dataset, as it also
// tests that each key is its area and number, and that each area is numbered once.
func (r *run) keyTests(t *dataset.StoredTable) (tests []keyTest) {
	e, whole := t.Entity, duckdb.Name(t.Entity.Name)
	if e.IsRoot() {
		return nil
	}
	if e.Area {
		return r.identityTests(t, e.Name, whole, int64(t.Rows), nil)
	}
	key, seq, scope, prefix := columnName(t.Layout, t.KeyColumn()), columnName(t.Layout, t.Find(layout.Seq, e)), "''", "''"
	if col := t.Find(layout.Code, e.Scope()); col >= 0 {
		scope = columnName(t.Layout, col)
		prefix = scope + " || ':'"
	}
	for _, file := range t.Files {
		tests = append(tests, r.identityTests(t, file.Path, duckdb.Parquet(file.FullPath), file.Rows, file.Parent)...)
	}
	return append(tests,
		keyTest{e.Name, fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS DISTINCT FROM %[3]s || %[4]s", key, whole, prefix, seq), "keys are not their area and number"},
		keyTest{e.Name, fmt.Sprintf("SELECT %s FROM %s GROUP BY 1 HAVING min(%s) != 1 OR max(%[3]s) != count(*)", scope, whole, seq), "areas are not numbered from 1 without gaps"})
}

// identityTests tests that some rows' keys are unique, and that each row has a parent with the same ancestors.
func (r *run) identityTests(t *dataset.StoredTable, place, from string, rows int64, parentFile *dataset.File) (tests []keyTest) {
	key := columnName(t.Layout, t.KeyColumn())
	for _, share := range shares(rows) {
		tests = append(tests, keyTest{place, fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY 1 HAVING count(*) > 1", key, from, share(key)), "keys are not unique"})
	}
	if t.Entity.Parent.IsRoot() {
		return tests
	}
	parent := r.Table(t.Entity.Parent)
	parents, parentRows := duckdb.Name(parent.Entity.Name), int64(parent.Rows)
	if parentFile != nil {
		parents, parentRows = duckdb.Parquet(parentFile.FullPath), parentFile.Rows
	}
	var ours, theirs []string
	for i, c := range parent.Columns {
		if c.Generated() && c.Role != layout.Pos {
			ours, theirs = append(ours, columnName(t.Layout, t.Find(c.Role, c.Entity))), append(theirs, columnName(parent.Layout, i))
		}
	}
	theirKey := columnName(parent.Layout, parent.KeyColumn())
	ourKey := columnName(t.Layout, t.Find(parent.Columns[parent.KeyColumn()].Role, parent.Entity))
	for _, share := range shares(max(rows, parentRows)) {
		// A hash stands for the other columns, to keep the join narrow.
		side := func(key string, columns []string, from string) string {
			return fmt.Sprintf("(SELECT %s AS parent, hash(%s) AS ancestors FROM %s WHERE %s)", key, strings.Join(columns, ", "), from, share(key))
		}
		sql := fmt.Sprintf("SELECT parent FROM %s ANTI JOIN %s USING (parent, ancestors)", side(ourKey, ours, from), side(theirKey, theirs, parents))
		tests = append(tests, keyTest{place, sql, "rows have no matching " + parent.Entity.Name})
	}
	return tests
}

// shares gives conditions on a key that split many rows into portions of bounded size.
func shares(rows int64) (conditions []func(key string) string) {
	n := rows/keysPerQuery + 1
	if n == 1 {
		return []func(string) string{func(string) string { return "true" }}
	}
	for i := range n {
		conditions = append(conditions, func(key string) string { return fmt.Sprintf("hash(%s) %% %d = %d", key, n, i) })
	}
	return conditions
}
