package scan

import (
	"context"
	"slices"

	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Skipped are variables that a database cannot give, and that a request does without.
type Skipped []engine.Problem

// Skip tries the variables of some columns of e, and no others. A dataset has only what could be read.
// Nothing is skipped where an entity cannot be read: the scan then reports every problem.
func Skip(ctx context.Context, source Source, e *schema.Entity, columns []layout.Column) (Skipped, error) {
	db, ok := Stored(source).(databaseSource)
	if !ok {
		return nil, nil
	}
	e = db.Schema().Named(e.Name)
	columns = storedVariables(db.Schema(), columns)
	problems, err := db.Unavailable(ctx, tablesOf(Request{Entity: e, Columns: columns}))
	ofEntity := func(p engine.Problem) bool { return p.Variable == "" }
	if err != nil || slices.ContainsFunc(problems, ofEntity) {
		return nil, err
	}
	rest := Skipped(problems).From(columns)
	undecodable, err := db.Undecodable(ctx, tablesOf(Request{Entity: e, Columns: rest}))
	return append(problems, undecodable...), err
}

// storedVariables gives the columns of variables in terms of a stored schema, less those that it does not have.
func storedVariables(s *schema.Schema, columns []layout.Column) (stored []layout.Column) {
	for _, c := range columns {
		if c.Generated() || c.Variable.Expression != "" {
			continue
		}
		c.Entity = s.Named(c.Entity.Name)
		c.Variable = c.Entity.VariableNamed(c.Variable.Name)
		stored = append(stored, c)
	}
	return stored
}

// From leaves out the skipped variables' values and states.
func (s Skipped) From(columns []layout.Column) []layout.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c layout.Column) bool { return s.has(c.Variable) })
}

func (s Skipped) has(v *schema.Variable) bool {
	isIt := func(p engine.Problem) bool { return p.Entity == v.Entity.Name && p.Variable == v.Name }
	return v != nil && slices.ContainsFunc(s, isIt)
}

// Notes is one line that names the variables, or none, for a table of e's rows.
func (s Skipped) Notes(e *schema.Entity) []string {
	if len(s) == 0 {
		return nil
	}
	names := make([]string, len(s))
	for i, p := range s {
		names[i] = p.Entity + "." + p.Variable
	}
	note := "skipped, as they cannot be read: " + notice.Some(names)
	if weight := e.Weight(); s.has(weight) {
		note += ". Without the weight " + weight.FullName() + ", these rows count the sample, not the population"
	}
	return []string{note}
}
