package query

import (
	"slices"
	"strings"

	"rxdb/go/internal/column"
	"rxdb/go/internal/table"
)

// selectList gives a table's columns the values and states that reading gives them.
func selectList(layout *table.Layout) string {
	var expressions []string
	for _, c := range layout.AsRead() {
		expression := Name(c.Name)
		if !c.Generated() {
			expression = recoded(layout, c) + " AS " + Name(c.Name)
		}
		expressions = append(expressions, expression)
	}
	return strings.Join(expressions, ", ")
}

// recoded is the SQL for a variable's values or for its states.
func recoded(layout *table.Layout, c table.Column) string {
	v := c.Variable
	value := Name(v.Name)
	state := stateLiteral(column.Valid)
	if i := layout.FindVariable(table.State, v); i >= 0 {
		state = Name(layout.Columns[i].Name)
	}
	stored := value
	if c.Role == table.State {
		stored = state
	}
	recodings := slices.Concat(v.Settling(), v.Hiding())
	if len(recodings) == 0 {
		return stored
	}
	sql := "CASE"
	for _, recoding := range recodings {
		code := Text(recoding.Value) + "::" + sqlTypes[v.Type]
		condition := value + " = " + code
		if recoding.From != column.Valid {
			condition = state + " = " + stateLiteral(recoding.From)
		}
		outcome := "NULL"
		if c.Role == table.State {
			outcome = stateLiteral(recoding.To)
		} else if recoding.To == column.Valid {
			outcome = code
		}
		sql += " WHEN " + condition + " THEN " + outcome
	}
	return sql + " ELSE " + stored + " END"
}

var sqlTypes = map[column.Type]string{
	column.Int32: "INTEGER", column.Int64: "BIGINT", column.Float64: "DOUBLE", column.Text: "VARCHAR",
}

func stateLiteral(state column.State) string { return Text(column.StateNames[state]) }
