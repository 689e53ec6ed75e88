package main

import (
	"os"
	"slices"

	"rxdb/go/internal/analysis/codebook"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

type schemaRequest struct {
	Schema uint64 `json:"schema"`
	Name   string `json:"name"`
	Path   string `json:"path"`
	Format string `json:"format"`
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
	onSchema("schema.export", func(_ *call, s *schema.Schema, request schemaRequest) (_ any, err error) {
		var content []byte
		if request.Format == "csv" {
			content = codebook.CSV(s)
		} else if content, err = codebook.HTML(s); err != nil {
			return nil, err
		}
		return nil, fault.Wrap(fault.Output, os.WriteFile(request.Path, content, 0o666), "cannot write the codebook")
	})
}
