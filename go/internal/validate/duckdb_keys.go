package validate

import (
	"context"
	"fmt"
	"slices"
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
			rows, err := db.Rows(ctx, "SELECT count(*), min(example) FROM ("+test.sql+") AS wrong(example)")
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

// rowSource is a table or a file, as SQL names it.
type rowSource struct {
	place, sql string
	rows       int64
}

func wholeTable(t *dataset.StoredTable) rowSource {
	return rowSource{place: t.Entity.Name, sql: duckdb.Name(t.Entity.Name), rows: int64(t.Rows)}
}

func oneFile(f *dataset.File) rowSource {
	return rowSource{place: f.Path, sql: duckdb.Parquet(f.FullPath), rows: f.Rows}
}

// keyTests takes records file by file. That covers the dataset, as it also
// tests that each key is its area and number, and that each area is numbered once.
func (r *run) keyTests(t *dataset.StoredTable) (tests []keyTest) {
	if t.Entity.IsRoot() {
		return nil
	}
	if t.Entity.Area {
		return slices.Concat(uniquenessTests(t, wholeTable(t)), r.parentTests(t, wholeTable(t), nil))
	}
	for _, file := range t.Files {
		tests = append(tests, uniquenessTests(t, oneFile(file))...)
		tests = append(tests, r.parentTests(t, oneFile(file), file.Parent)...)
	}
	return append(tests, numberingTests(t)...)
}

func numberingTests(t *dataset.StoredTable) []keyTest {
	whole := wholeTable(t)
	key := columnName(t.Layout, t.KeyColumn())
	seq := columnName(t.Layout, t.Find(layout.Seq, t.Entity))
	scope, prefix := "''", "''"
	if col := t.Find(layout.Code, t.Entity.Scope()); col >= 0 {
		scope = columnName(t.Layout, col)
		prefix = scope + " || ':'"
	}
	const misspelled = "SELECT %s FROM %s WHERE %[1]s IS DISTINCT FROM %[3]s || %[4]s"
	const withGaps = "SELECT %s FROM %s GROUP BY 1 HAVING min(%s) != 1 OR max(%[3]s) != count(*)"
	return []keyTest{{
		place:   whole.place,
		sql:     fmt.Sprintf(misspelled, key, whole.sql, prefix, seq),
		failure: "keys are not their area and number",
	}, {
		place:   whole.place,
		sql:     fmt.Sprintf(withGaps, scope, whole.sql, seq),
		failure: "areas are not numbered from 1 without gaps",
	}}
}

func uniquenessTests(t *dataset.StoredTable, from rowSource) (tests []keyTest) {
	key := columnName(t.Layout, t.KeyColumn())
	for _, share := range shares(from.rows) {
		sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY 1 HAVING count(*) > 1", key, from.sql, share.of(key))
		tests = append(tests, keyTest{place: from.place, sql: sql, failure: "keys are not unique"})
	}
	return tests
}

// parentTests tests that each row has a parent with the same ancestors: in parentFile, or else in the parents' table.
func (r *run) parentTests(t *dataset.StoredTable, children rowSource, parentFile *dataset.File) (tests []keyTest) {
	if t.Entity.Parent.IsRoot() {
		return nil
	}
	parent := r.Table(t.Entity.Parent)
	parents := wholeTable(parent)
	if parentFile != nil {
		parents = oneFile(parentFile)
	}
	for _, share := range shares(max(children.rows, parents.rows)) {
		ours := parentIdentities(parent.Layout, t.Layout, children, share)
		theirs := parentIdentities(parent.Layout, parent.Layout, parents, share)
		sql := fmt.Sprintf("SELECT parent FROM %s ANTI JOIN %s USING (parent, ancestors)", ours, theirs)
		failure := "rows have no matching " + parent.Entity.Name
		tests = append(tests, keyTest{place: children.place, sql: sql, failure: failure})
	}
	return tests
}

// parentIdentities is SQL for the parent's key and ancestors, as the rows of one side have them.
// A hash stands for the ancestors, to keep the join narrow.
func parentIdentities(parent, side *layout.Layout, from rowSource, part share) string {
	var ancestors []string
	for _, c := range parent.Columns {
		if c.Generated() && c.Role != layout.Pos {
			ancestors = append(ancestors, columnName(side, side.Find(c.Role, c.Entity)))
		}
	}
	keyRole := parent.Columns[parent.KeyColumn()].Role
	key := columnName(side, side.Find(keyRole, parent.Entity))
	const format = "(SELECT %s AS parent, hash(%s) AS ancestors FROM %s WHERE %s)"
	return fmt.Sprintf(format, key, strings.Join(ancestors, ", "), from.sql, part.of(key))
}

// share is one of several portions of rows, by the hash of a key.
type share struct{ index, count int64 }

// shares splits many rows into portions of bounded size.
func shares(rows int64) []share {
	all := make([]share, rows/keysPerQuery+1)
	for i := range all {
		all[i] = share{index: int64(i), count: int64(len(all))}
	}
	return all
}

// of is the condition on a key that picks the share.
func (s share) of(key string) string {
	if s.count == 1 {
		return "true"
	}
	return fmt.Sprintf("hash(%s) %% %d = %d", key, s.count, s.index)
}
