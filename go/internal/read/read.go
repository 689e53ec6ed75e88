// Package read gives an entity's records as Arrow, with its ancestors' variables and their labels.
package read

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/arrowio"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/result"
	"rxdb/go/internal/scan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/table"
)

// Request is what to read.
type Request struct {
	Entity    string      `json:"entity"`
	Columns   []string    `json:"columns"` // nil is the generated columns and the variables
	Selection []plan.Area `json:"selection"`
	// Labels makes categorical variables ordered dictionaries of their labels.
	Labels bool `json:"labels"`
	// States adds the state column of each variable that has one.
	States bool `json:"states"`
	// Codes gives the stored special codes in place of nulls, where they are known.
	Codes bool `json:"codes"`
	// Limit is the most rows to give; 0 is all.
	Limit int64 `json:"limit"`
}

// New checks a request and returns its table. Records are read when the table is.
func New(ctx context.Context, source scan.Source, request Request) (*result.Table, error) {
	e, err := scan.Entity(source, request.Entity)
	if err != nil {
		return nil, err
	}
	r := &reader{Request: request}
	if r.columns, err = resolveColumns(source, e, request); err != nil {
		return nil, err
	}
	if r.scan, err = source.Scan(ctx, scan.Request{Entity: e, Selection: request.Selection, Columns: r.columns, Limit: request.Limit}); err != nil {
		return nil, err
	}
	if err := r.describe(ctx); err != nil {
		return nil, err
	}
	t := &result.Table{Schema: r.schema, Rows: r.scan.Rows, Variables: r.variables, Batches: r.batches}
	t.First = func(ctx context.Context, n int64) (*result.Table, error) {
		first := request
		first.Limit = n
		return New(ctx, source, first)
	}
	t.Coded = func(ctx context.Context) (*result.Table, error) {
		coded := request
		coded.Labels, coded.Codes, coded.States = false, false, true
		return New(ctx, source, coded)
	}
	return t, nil
}

func resolveColumns(source scan.Source, e *schema.Entity, request Request) (columns []table.Column, err error) {
	if request.Columns == nil {
		return slices.DeleteFunc(slices.Clone(source.Layout(e).Columns), func(c table.Column) bool { return c.Role == table.State && !request.States }), nil
	}
	if len(request.Columns) == 0 {
		return nil, fault.New(fault.Usage, "columns is empty; name at least one, or leave it out to read them all")
	}
	taken := map[string]bool{}
	for _, name := range request.Columns {
		c, err := scan.Column(source, e, name)
		if err != nil {
			return nil, err
		}
		if taken[strings.ToLower(c.Name)] {
			return nil, fault.New(fault.Usage, "the column %q is asked for twice", c.Name)
		}
		columns, taken[strings.ToLower(c.Name)] = append(columns, c), true
	}
	for _, c := range columns {
		if name := c.Name + table.StateSuffix; request.States && c.Nullable() && !taken[strings.ToLower(name)] {
			c.Name, c.Role = name, table.State
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// describe settles the columns' types.
func (r *reader) describe(ctx context.Context) (err error) {
	var learned map[*schema.Variable]*schema.Variable
	if r.Labels && r.scan.Learn != nil {
		r.occurring = occurrences{}
		if learned, err = r.scan.Learn(ctx, r.occurring.add); err != nil {
			return err
		}
	}
	fields := make([]arrow.Field, len(r.columns))
	r.variables, r.categorical = make([]*schema.Variable, len(r.columns)), make([]bool, len(r.columns))
	for i, c := range r.columns {
		if described := learned[c.Variable]; described != nil {
			c.Variable = described
		}
		if fields[i] = c.Field(); c.Role == table.Variable {
			if r.variables[i], r.categorical[i] = c.Variable, r.Labels && c.Variable.Categorical(); r.categorical[i] {
				fields[i].Type = arrowio.CategoryType
			}
		}
	}
	r.schema = arrow.NewSchema(fields, nil)
	return nil
}
