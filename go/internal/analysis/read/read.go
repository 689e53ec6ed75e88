// Package read gives an entity's records as Arrow, with its ancestors' variables and their labels.
package read

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/arrowio"
	"rxdb/go/internal/analysis/derive"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Request is what to read.
type Request struct {
	Entity    string           `json:"entity"`
	Columns   []string         `json:"columns"` // nil is the generated columns and the variables
	Selection []selection.Area `json:"selection"`
	derive.Filter
	// Labels makes categorical variables ordered dictionaries of their labels.
	Labels bool `json:"labels"`
	// States adds the state column of each variable that has one.
	States bool `json:"states"`
	// Codes gives the stored special codes in place of nulls, where they are known.
	Codes bool `json:"codes"`
	// Limit is the most rows to give; 0 is all.
	Limit int64 `json:"limit"`
	// SkipUnavailable leaves out of the default columns the variables that cannot be read.
	SkipUnavailable bool `json:"skip_unavailable"`
	// noAnswerCodes leaves the variables' NoAnswers as values, for formats that declare them missing.
	noAnswerCodes bool
}

// New checks a request and returns its table. Records are read when the table is.
func New(ctx context.Context, source scan.Source, request Request) (*result.Table, error) {
	e, err := scan.Entity(source, request.Entity)
	if err != nil {
		return nil, err
	}
	if !request.SkipUnavailable || request.Columns != nil {
		return newTable(ctx, source, e, request, nil)
	}
	columns := defaultColumns(source, e, false)
	skipped, err := scan.Skip(ctx, source, e, columns)
	if err != nil {
		return nil, err
	}
	if len(skipped.From(columns)) == 0 {
		skipped = nil // a root has no keys, so nothing is left, and the scan says why
	}
	return newTable(ctx, source, e, request, skipped)
}

func newTable(
	ctx context.Context, source scan.Source, e *schema.Entity, request Request, skipped scan.Skipped,
) (*result.Table, error) {
	columns, err := resolveColumns(source, e, request)
	if err != nil {
		return nil, err
	}
	r := &reader{Request: request, columns: skipped.From(columns)}
	rows := scan.Request{
		Entity:    e,
		Selection: request.Selection,
		Columns:   r.columns,
		Labels:    request.Labels,
		Limit:     request.Limit,
	}
	if r.scan, err = request.Filter.Scan(ctx, source, rows); err != nil {
		return nil, err
	}
	r.describe()
	t := &result.Table{Schema: r.schema, Rows: r.scan.Rows, Variables: r.variables, Batches: r.batches}
	t.Notes = skipped.Notes(e)
	t.Origins = r.columns
	t.HasCodes = request.Codes
	isWeight := func(c layout.Column) bool { return c.Role == layout.Variable && c.Variable == e.Weight() }
	if weight := slices.IndexFunc(r.columns, isWeight); weight >= 0 {
		t.Weight = r.columns[weight].Name
	}
	t.First = func(ctx context.Context, n int64) (*result.Table, error) {
		first := request
		first.Limit = n
		return newTable(ctx, source, e, first, skipped)
	}
	t.Coded = func(ctx context.Context) (*result.Table, error) {
		coded := request
		coded.Labels = false
		coded.Codes = false
		coded.States = true
		coded.noAnswerCodes = true
		return newTable(ctx, source, e, coded, skipped)
	}
	return t, nil
}

func resolveColumns(source scan.Source, e *schema.Entity, request Request) (columns []layout.Column, err error) {
	if request.Columns == nil {
		return defaultColumns(source, e, request.States), nil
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
		taken[strings.ToLower(c.Name)] = true
		columns = append(columns, c)
	}
	if !request.States {
		return columns, nil
	}
	for _, c := range columns {
		state := stateOf(c)
		if c.ReadsNulls() && !taken[strings.ToLower(state.Name)] {
			columns = append(columns, state)
		}
	}
	return columns, nil
}

// stateOf is the column of a variable's states.
func stateOf(c layout.Column) layout.Column {
	c.Name += layout.StateSuffix
	c.Role = layout.State
	return c
}

// defaultColumns is an entity's own, and the weight that it inherits, without which its rows would count the sample.
func defaultColumns(source scan.Source, e *schema.Entity, withStates bool) []layout.Column {
	var values, states []layout.Column
	for _, c := range source.Layout(e).AsRead() {
		if c.Role == layout.State {
			states = append(states, c)
		} else {
			values = append(values, c)
		}
	}
	if weight := e.Weight(); weight != nil && weight.Entity != e {
		c := layout.Column{Name: weight.Name, Role: layout.Variable, Entity: weight.Entity, Variable: weight}
		if found, err := scan.Column(source, e, c.Name); err != nil || found.Variable != weight {
			c.Name = weight.FullName()
		}
		values = append(values, c)
		if c.ReadsNulls() {
			states = append(states, stateOf(c))
		}
	}
	if !withStates {
		return values
	}
	return append(values, states...)
}

// describe settles the columns' types.
func (r *reader) describe() {
	fields := make([]arrow.Field, len(r.columns))
	r.variables = make([]*schema.Variable, len(r.columns))
	r.categorical = make([]bool, len(r.columns))
	for i, c := range r.columns {
		if c.Role == layout.Variable {
			c.Variable = r.scan.Variable(c.Variable)
			r.variables[i] = c.Variable
			r.categorical[i] = r.Labels && c.Variable.Categorical()
		}
		fields[i] = c.ReadField()
		if r.categorical[i] {
			fields[i].Type = arrowio.CategoryType
		}
	}
	r.schema = arrow.NewSchema(fields, nil)
}
