// Package expression evaluates DuckDB's SQL expressions over the batches of a scan.
// DuckDB parses and computes. This package finds the names in the hierarchy, and sees that it computes little.
package expression

import (
	"context"
	"fmt"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// Expression is a checked expression over the rows of one entity.
type Expression struct {
	formula
	source scan.Source
	text   string
}

// formula is SQL over some inputs.
type formula struct {
	sql    string
	inputs []*input
	Type   column.Type
	// Boolean says that the values are 1 and 0, for true and false.
	Boolean bool
	// typedInputs says that inputs which are Boolean go to DuckDB as such, and not as numbers.
	typedInputs bool
}

// input is a column of the row or, if aggregate is set, a value of its descendants.
type input struct {
	duckdb.FeedColumn
	boolean   bool
	column    layout.Column
	aggregate *aggregate
}

// Compile checks an expression over the rows of e.
func Compile(ctx context.Context, source scan.Source, e *schema.Entity, text string) (*Expression, error) {
	db, err := duckdb.Calculator()
	if err != nil {
		return nil, err
	}
	c := &compiler{ctx: ctx, db: db, source: source, entity: e, text: text}
	tree, err := c.parse()
	if err != nil {
		return nil, err
	}
	x := &Expression{source: source, text: text}
	if err := c.resolve(tree, &x.formula); err != nil {
		return nil, err
	}
	return x, c.bind(tree, &x.formula)
}

// Condition is Compile for an expression that must be true or false.
func Condition(ctx context.Context, source scan.Source, e *schema.Entity, text string) (*Expression, error) {
	x, err := Compile(ctx, source, e, text)
	if err == nil && !x.Boolean {
		return nil, mistake(text, 0, "this is a value, and not a condition; compare it with something")
	}
	return x, err
}

// Columns are those that a scan must have for the expression to be evaluated on its batches.
func (x *Expression) Columns() (columns []layout.Column) {
	for _, in := range x.inputs {
		if in.aggregate == nil {
			columns = append(columns, in.column)
		} else {
			columns = append(columns, scan.IdentityColumns(in.aggregate.owner)...)
		}
	}
	return columns
}

func (f *formula) feedColumns() (columns []duckdb.FeedColumn) {
	for _, in := range f.inputs {
		columns = append(columns, in.FeedColumn)
	}
	return columns
}

// from is the SQL for the inputs, read from the query's feed.
func (f *formula) from() string {
	if len(f.inputs) == 0 {
		return ""
	}
	var casts []string
	for _, in := range f.inputs {
		if in.boolean && f.typedInputs {
			casts = append(casts, fmt.Sprintf("%[1]s::BOOLEAN AS %[1]s", duckdb.Name(in.Name)))
		}
	}
	if casts == nil {
		return " FROM " + duckdb.FeedCall(0)
	}
	return fmt.Sprintf(" FROM (SELECT * REPLACE (%s) FROM %s)", strings.Join(casts, ", "), duckdb.FeedCall(0))
}

// value is the SQL for the result, in its column's type.
func (f *formula) value() string {
	return fmt.Sprintf("CAST(%s AS %s)", f.sql, duckdb.SQLTypes[f.Type])
}
