package sql

import (
	"slices"
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/duckdb"
)

// selectList gives a table's columns the values and states that reading gives them.
func selectList(tableLayout *layout.Layout) string {
	var expressions []string
	for _, c := range tableLayout.AsRead() {
		expression := duckdb.Name(c.Name)
		if !c.Generated() {
			expression = recoded(tableLayout, c) + " AS " + duckdb.Name(c.Name)
		}
		expressions = append(expressions, expression)
	}
	return strings.Join(expressions, ", ")
}

// recoded is the SQL for a variable's values or for its states.
func recoded(tableLayout *layout.Layout, c layout.Column) string {
	v := c.Variable
	value := duckdb.Name(v.Name)
	state := stateLiteral(column.Valid)
	if i := tableLayout.FindVariable(layout.State, v); i >= 0 {
		state = duckdb.Name(tableLayout.Columns[i].Name)
	}
	stored := value
	if c.Role == layout.State {
		stored = state
	}
	recodings := slices.Concat(v.Settling(), v.Hiding())
	if len(recodings) == 0 {
		return stored
	}
	sql := "CASE"
	for _, recoding := range recodings {
		code := duckdb.Text(recoding.Value) + "::" + duckdb.SQLTypes[v.Type]
		condition := value + " = " + code
		if recoding.From != column.Valid {
			condition = state + " = " + stateLiteral(recoding.From)
		}
		outcome := "NULL"
		if c.Role == layout.State {
			outcome = stateLiteral(recoding.To)
		} else if recoding.To == column.Valid {
			outcome = code
		}
		sql += " WHEN " + condition + " THEN " + outcome
	}
	return sql + " ELSE " + stored + " END"
}

func stateLiteral(state column.State) string { return duckdb.Text(column.StateNames[state]) }
