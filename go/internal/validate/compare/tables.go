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

// compareTables joins the two tables by key, and counts each kind of difference by area in one pass.
// Only the suspects, whose digests differ, are read.
func compareTables(ctx context.Context, db *duckdb.DB, tables [2]*dataset.StoredTable, suspects []string) ([]string, error) {
	entity := tables[0].Entity
	shared, lines := overlap("columns of "+entity.Name, columnNames(tables[0]), columnNames(tables[1]))
	if shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(suspects, name) }); len(shared) == 0 {
		return lines, nil
	}
	keys, areas := [2]string{"''", "''"}, [2]string{"''", "''"} // the root has one row and no key
	for side, t := range tables {
		if i := t.KeyColumn(); i >= 0 {
			keys[side] = aliases[side] + "." + duckdb.Name(t.Columns[i].Name)
		}
		if i := t.Find(layout.Code, t.Entity.Scope()); i >= 0 {
			areas[side] = aliases[side] + "." + duckdb.Name(t.Columns[i].Name)
		}
	}
	tests := []test{{"only in the left", keys[1] + " IS NULL", keys[0]}, {"only in the right", keys[0] + " IS NULL", keys[1]}}
	for _, name := range shared {
		l, r := shown(0, tables[0], name), shown(1, tables[1], name)
		tests = append(tests, test{
			subject:   "with another " + name,
			condition: fmt.Sprintf("%s = %s AND %s IS DISTINCT FROM %s", keys[0], keys[1], l, r),
			example:   fmt.Sprintf("concat(%s, ' with ', %s, ' against ', %s)", keys[0], l, r),
		})
	}
	var outputs, conditions []string
	for _, t := range tests {
		outputs = append(outputs, fmt.Sprintf("count(CASE WHEN %[1]s THEN 1 END), min(CASE WHEN %[1]s THEN %[2]s END)", t.condition, t.example))
		conditions = append(conditions, t.condition)
	}
	rows, err := db.Rows(ctx, fmt.Sprintf("SELECT coalesce(%s, %s), %s FROM %s l FULL JOIN %s r ON %s = %s WHERE %s GROUP BY 1 ORDER BY 1",
		areas[0], areas[1], strings.Join(outputs, ", "), duckdb.Name(view(0, entity.Name)), duckdb.Name(view(1, entity.Name)),
		keys[0], keys[1], strings.Join(conditions, " OR ")))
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
			total, areas = total+n, append(areas, fmt.Sprint(row[0]))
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
