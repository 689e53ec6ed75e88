package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

const areasShown = 8

// test is one way in which a pair of rows can differ.
type test struct {
	subject   string // completes "3 rows ..."
	condition string
	example   string // SQL for the text that shows a case
}

var aliases = [2]string{"l", "r"}

func columnNames(t *dataset.StoredTable) (names []string) {
	for _, c := range t.Columns {
		if c.Role != layout.State {
			names = append(names, c.Name)
		}
	}
	return names
}

// shown is SQL for a column's value or, where it has none, its state.
func shown(side int, t *dataset.StoredTable, name string) string {
	value := aliases[side] + "." + duckdb.Name(name) + "::VARCHAR"
	for _, c := range t.Columns {
		if c.Role == layout.State && c.Variable.Name == name {
			return fmt.Sprintf("coalesce(%s, '(' || %s.%s || ')')", value, aliases[side], duckdb.Name(c.Name))
		}
	}
	return value
}

// pair is the same entity's table on each side.
type pair = [2]*dataset.StoredTable

// compareTables joins the two tables by key, and counts each kind of difference by area in one pass.
// Only the suspects, whose digests differ, are read.
func compareTables(ctx context.Context, db *duckdb.DB, tables pair, suspects []string) ([]string, error) {
	entity := tables[0].Entity
	shared, lines := overlap("columns of "+entity.Name, columnNames(tables[0]), columnNames(tables[1]))
	shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(suspects, name) })
	if len(shared) == 0 {
		return lines, nil
	}
	keys := bothSides(tables, (*dataset.StoredTable).KeyColumn)
	tests := testsOf(tables, keys, shared)
	rows, err := db.Rows(ctx, countByArea(tables, keys, tests))
	if err != nil {
		return nil, err
	}
	for i, t := range tests {
		if line := summarise(rows, 1+2*i, entity.Scope().Name); line != "" {
			lines = append(lines, fmt.Sprintf("%s, rows %s: %s", entity.Name, t.subject, line))
		}
	}
	return lines, nil
}

// bothSides is SQL for a column on each side, or for empty text where there is none, as for the root's key.
func bothSides(tables pair, find func(*dataset.StoredTable) int) (sql [2]string) {
	for side, t := range tables {
		sql[side] = "''"
		if i := find(t); i >= 0 {
			sql[side] = aliases[side] + "." + duckdb.Name(t.Columns[i].Name)
		}
	}
	return sql
}

func testsOf(tables pair, keys [2]string, columns []string) []test {
	tests := []test{
		{subject: "only in the left", condition: keys[1] + " IS NULL", example: keys[0]},
		{subject: "only in the right", condition: keys[0] + " IS NULL", example: keys[1]},
	}
	for _, name := range columns {
		left := shown(0, tables[0], name)
		right := shown(1, tables[1], name)
		tests = append(tests, test{
			subject:   "with another " + name,
			condition: fmt.Sprintf("%s = %s AND %s IS DISTINCT FROM %s", keys[0], keys[1], left, right),
			example:   fmt.Sprintf("concat(%s, ' with ', %s, ' against ', %s)", keys[0], left, right),
		})
	}
	return tests
}

// countByArea is SQL for a row of each area that differs: its code, and then each test's count and example.
func countByArea(tables pair, keys [2]string, tests []test) string {
	areas := bothSides(tables, func(t *dataset.StoredTable) int { return t.Find(layout.Code, t.Entity.Scope()) })
	var outputs, conditions []string
	for _, t := range tests {
		const countAndExample = "count(CASE WHEN %[1]s THEN 1 END), min(CASE WHEN %[1]s THEN %[2]s END)"
		outputs = append(outputs, fmt.Sprintf(countAndExample, t.condition, t.example))
		conditions = append(conditions, t.condition)
	}
	name := tables[0].Entity.Name
	return fmt.Sprintf("SELECT coalesce(%s, %s), %s ", areas[0], areas[1], strings.Join(outputs, ", ")) +
		fmt.Sprintf("FROM %s l FULL JOIN %s r ", duckdb.Name(view(0, name)), duckdb.Name(view(1, name))) +
		fmt.Sprintf("ON %s = %s WHERE %s GROUP BY 1 ORDER BY 1", keys[0], keys[1], strings.Join(conditions, " OR "))
}

// summarise reads one test's count and example, which start at column, from the rows of areas.
func summarise(rows [][]any, column int, scope string) string {
	var total int64
	var areas []string
	var example any
	for _, row := range rows {
		if n := row[column].(int64); n > 0 {
			if total == 0 {
				example = row[column+1]
			}
			total += n
			areas = append(areas, fmt.Sprint(row[0]))
		}
	}
	if total == 0 {
		return ""
	}
	where := ""
	if areas[0] != "" {
		where = fmt.Sprintf(" in %s %s", scope, strings.Join(areas[:min(len(areas), areasShown)], ", "))
	}
	if len(areas) > areasShown {
		where += fmt.Sprintf(" and %d more", len(areas)-areasShown)
	}
	return fmt.Sprintf("%d%s, such as %v", total, where, example)
}
