package main

import (
	"rxdb/go/internal/dataset"
)

func init() {
	register("schema", func(c *call, request sourceRequest) (any, error) {
		if d, err := use[*dataset.Dataset](c, request.Source); err == nil {
			return keepSchema(d.Schema, d.Schema), nil
		}
		s, err := c.source(request.Source)
		if err != nil {
			return nil, err
		}
		return keepSchema(s.Database.Schema(), s.Database.Schema()), nil
	})
}
