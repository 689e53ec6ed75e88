// Package derive adds the user's own variables to a source, and filters and samples its rows.
package derive

import (
	"context"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// view is a source with one more variable.
type view struct {
	base   scan.Source
	schema *schema.Schema
	added  *schema.Variable
	rule   rule
	// entities and variables lead from the view's to the base's.
	entities  map[*schema.Entity]*schema.Entity
	variables map[*schema.Variable]*schema.Variable
}

// rule computes a variable from the base's columns.
type rule interface {
	Columns() []layout.Column
	begin(areas []selection.Area) computation
}

// computation is a rule within one scan.
type computation interface {
	Prepare(ctx context.Context) error
	newEvaluator(ctx context.Context) evaluator
}

// evaluator serves one worker.
type evaluator interface {
	Evaluate(batch scan.Batch, form scan.Form, into *column.Vector) error
}

// newView adds a variable to an entity of the base.
func newView(base scan.Source, e *schema.Entity, added *schema.Variable, r rule) *view {
	v := &view{
		base:      base,
		schema:    base.Schema().Copy(),
		added:     added,
		rule:      r,
		entities:  map[*schema.Entity]*schema.Entity{},
		variables: map[*schema.Variable]*schema.Variable{},
	}
	for i, original := range base.Schema().Entities {
		copied := v.schema.Entities[i]
		v.entities[copied] = original
		for j, variable := range original.Variables {
			v.variables[copied.Variables[j]] = variable
		}
		if original == e {
			added.Entity = copied
			copied.Variables = append(copied.Variables, added)
		}
	}
	return v
}

func (v *view) Base() scan.Source      { return v.base }
func (v *view) Schema() *schema.Schema { return v.schema }

func (v *view) Layout(e *schema.Entity) *layout.Layout {
	own := &layout.Layout{Entity: e}
	byName := map[string]*schema.Variable{}
	for _, variable := range e.Variables {
		byName[variable.Name] = variable
	}
	for _, c := range v.base.Layout(v.entities[e]).Columns {
		c.Entity = v.schema.Named(c.Entity.Name)
		if !c.Generated() {
			c.Variable = byName[c.Variable.Name]
		}
		own.Columns = append(own.Columns, c)
	}
	if v.added.Entity == e {
		added := layout.Column{Name: v.added.Name, Role: layout.Variable, Entity: e, Variable: v.added}
		own.Columns = append(own.Columns, added)
	}
	return own
}

func (v *view) inBase(c layout.Column) layout.Column {
	c.Entity = v.entities[c.Entity]
	c.Variable = v.variables[c.Variable]
	return c
}

func (v *view) Scan(ctx context.Context, request scan.Request) (*scan.Scan, error) {
	layer := &viewLayer{view: v}
	wanted := request.Columns
	request.Entity = v.entities[request.Entity]
	request.Columns = nil
	for _, c := range wanted {
		if c.Variable != v.added {
			request.Columns = append(request.Columns, v.inBase(c))
		} else if layer.computation == nil {
			request.Columns = append(request.Columns, v.rule.Columns()...)
			layer.computation = v.rule.begin(request.Selection)
		}
	}
	planned, err := v.base.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	return planned.Through(layer), nil
}

// viewLayer has no computation if the scan does not want the added variable.
type viewLayer struct {
	view        *view
	computation computation
}

func (l *viewLayer) Prepare(ctx context.Context) error {
	if l.computation == nil {
		return nil
	}
	return l.computation.Prepare(ctx)
}

func (l *viewLayer) NewWrapper(ctx context.Context) func(scan.Batch) (scan.Batch, error) {
	wrapped := &viewBatch{view: l.view}
	if l.computation != nil {
		wrapped.evaluator = l.computation.newEvaluator(ctx)
	}
	return func(batch scan.Batch) (scan.Batch, error) {
		wrapped.Batch = batch
		return wrapped, nil
	}
}

type viewBatch struct {
	scan.Batch
	view      *view
	evaluator evaluator
}

func (b *viewBatch) Column(c layout.Column, form scan.Form, into *column.Vector) error {
	if c.Variable == b.view.added {
		return b.evaluator.Evaluate(b.Batch, form, into)
	}
	return b.Batch.Column(b.view.inBase(c), form, into)
}
