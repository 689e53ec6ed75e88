package sql

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// keepLabels gives each column that passes through a query unchanged its variable.
func keepLabels(ctx context.Context, source scan.Source, query string, table *result.Table) error {
	queries, err := duckdb.Parse(ctx, query)
	if _, isSyntax := errors.AsType[*duckdb.SyntaxError](err); isSyntax || len(queries) != 1 {
		return ctx.Err() // such as PIVOT, which is not one plain query
	}
	columns := tracer{source: source}.query(queries[0])
	fields := table.Schema.Fields()
	table.Variables = make([]*schema.Variable, len(fields))
	for i, field := range fields {
		v := find(columns, "", field.Name)
		isRepeated := table.Schema.HasField(field.Name + "_1") // and the first may be of a relation that is not traced
		if v != nil && !isRepeated && arrow.TypeEqual(field.Type, layout.ArrowType(v.Type)) {
			table.Variables[i] = v
		}
	}
	if err := learnLabels(ctx, source, table.Variables); err != nil {
		return err
	}
	for i, v := range table.Variables {
		if v != nil {
			fields[i].Metadata = layout.Column{Role: layout.Variable, Variable: v}.Field().Metadata
		}
	}
	table.Relabel(arrow.NewSchema(fields, nil))
	return nil
}

// learnLabels replaces variables with what a scan knows of them, which through RedEngine is more.
func learnLabels(ctx context.Context, source scan.Source, variables []*schema.Variable) error {
	if !scan.LabelsComeWithData(source) {
		return nil
	}
	for _, e := range source.Schema().Entities {
		request := scan.Request{Entity: e, Labels: true}
		for _, v := range variables {
			if v != nil && v.Entity == e {
				request.Columns = append(request.Columns, layout.Column{Role: layout.Variable, Entity: e, Variable: v})
			}
		}
		if request.Columns == nil {
			continue
		}
		planned, err := source.Scan(ctx, request)
		if err != nil {
			return err
		}
		for i, v := range variables {
			if v != nil && v.Entity == e {
				variables[i] = planned.Variable(v)
			}
		}
	}
	return nil
}
