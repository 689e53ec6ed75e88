package main

import (
	"slices"

	"rxdb/go/internal/analysis/codebook"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/schema"
)

type schemaRequest struct {
	Schema uint64 `json:"schema"`
	Name   string `json:"name"`
	codebook.Request
}

func (r schemaRequest) handle() uint64 { return r.Schema }

func onSchema(name string, run func(*call, *schema.Schema, schemaRequest) (any, error)) {
	on(name, use[*schema.Schema], run)
}

// keepSchema gives Python a schema's description, and a handle that outlives its source.
func keepSchema(s *schema.Schema, description any) any {
	return map[string]any{"handle": keep(s, nil), "schema": description}
}

// places gives each variable as its entity's index and its own.
func places(s *schema.Schema, variables ...*schema.Variable) [][2]int {
	found := make([][2]int, len(variables))
	for i, v := range variables {
		found[i] = [2]int{slices.Index(s.Entities, v.Entity), slices.Index(v.Entity.Variables, v)}
	}
	return found
}

func init() {
	onSchema("schema.entity", func(_ *call, s *schema.Schema, request schemaRequest) (any, error) {
		e, err := s.Entity(request.Name)
		return slices.Index(s.Entities, e), err
	})
	onSchema("schema.variable", func(_ *call, s *schema.Schema, request schemaRequest) (any, error) {
		v, err := s.Variable(request.Name, s.Entities)
		if err != nil {
			return nil, err
		}
		return places(s, v), nil
	})
	onSchema("schema.search", func(_ *call, s *schema.Schema, request schemaRequest) (any, error) {
		return places(s, codebook.Search(s, request.Name)...), nil
	})
	onSchema("schema.export", func(c *call, s *schema.Schema, request schemaRequest) (any, error) {
		return nil, codebook.Export(c, s, request.Request)
	})
	onRecords("frequencies.export", func(c *call, source scan.Source, request struct {
		sourceRequest
		codebook.Request
	}) (any, error) {
		return codebook.ExportWithFrequencies(c, source, request.Request, c.reportStage)
	})
}
