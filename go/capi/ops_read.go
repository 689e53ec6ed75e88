package main

import (
	"rxdb/go/internal/dataset"
	"rxdb/go/internal/lookup"
	"rxdb/go/internal/read"
	"rxdb/go/internal/scan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/tabulate"
)

// records takes the handle of a dataset or of a database.
func (c *call) records(handle uint64) (scan.Source, error) {
	if d, err := use[*dataset.Dataset](c, handle); err == nil {
		return scan.FromDataset(d), nil
	}
	s, err := c.source(handle)
	if err != nil {
		return nil, err
	}
	return scan.FromDatabase(s.Database), nil
}

func init() {
	on("schema", (*call).records, func(c *call, source scan.Source, request struct {
		sourceRequest
		Known uint64
	}) (any, error) {
		if known, _ := use[*schema.Schema](c, request.Known); known == source.Schema() {
			return nil, nil
		}
		return keepSchema(source.Schema(), source.Schema()), nil
	})
	on("read", (*call).records, func(c *call, source scan.Source, request struct {
		sourceRequest
		read.Request
	}) (any, error) {
		return c.keepTable(read.New(c, source, request.Request))
	})
	on("tabulate", (*call).records, func(c *call, source scan.Source, request struct {
		sourceRequest
		tabulate.Request
	}) (any, error) {
		return c.keepTable(tabulate.Run(c, source, request.Request))
	})
	on("areas", (*call).records, func(c *call, source scan.Source, request struct {
		sourceRequest
		lookup.Request
	}) (any, error) {
		return lookup.Areas(c, source, request.Request)
	})
}
