package main

import (
	"rxdb/go/internal/analysis/areas"
	"rxdb/go/internal/analysis/read"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/analysis/sql"
	"rxdb/go/internal/analysis/tabulate"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// records takes the handle of a dataset or of a database, with or without variables of the user's.
func (c *call) records(handle uint64) (scan.Source, error) {
	source, err := c.storedRecords(handle)
	if derived, notView := use[*view](c, handle); err == nil && notView == nil {
		return derived.over(c, source)
	}
	return source, err
}

func (c *call) storedRecords(handle uint64) (scan.Source, error) {
	if d, err := use[*dataset.Dataset](c, handle); err == nil {
		return scan.FromDataset(d), nil
	}
	s, err := c.source(handle)
	if err != nil {
		return nil, err
	}
	return scan.FromDatabase(s.Database), nil
}

// onRecords registers an operation on the database or dataset that its request names.
func onRecords[Request targeted](name string, run func(*call, scan.Source, Request) (any, error)) {
	on(name, (*call).records, func(c *call, source scan.Source, request Request) (any, error) {
		result, err := run(c, source, request)
		return result, areas.Explain(c, source, err)
	})
}

func init() {
	onRecords("schema", func(c *call, source scan.Source, request struct {
		sourceRequest
		Known uint64
	}) (any, error) {
		if known, _ := use[*schema.Schema](c, request.Known); known == source.Schema() {
			return nil, nil
		}
		return keepSchema(source.Schema(), source.Schema()), nil
	})
	onRecords("read", func(c *call, source scan.Source, request struct {
		sourceRequest
		read.Request
	}) (any, error) {
		return c.keepTable(read.New(c, source, request.Request))
	})
	onRecords("tabulate", func(c *call, source scan.Source, request struct {
		sourceRequest
		tabulate.Request
	}) (any, error) {
		return c.keepTable(tabulate.Run(c, source, request.Request))
	})
	onRecords("sql", func(c *call, source scan.Source, request struct {
		sourceRequest
		sql.Request
	}) (any, error) {
		return c.keepTable(sql.Query(c, source, request.Request))
	})
	onRecords("areas", func(c *call, source scan.Source, request struct {
		sourceRequest
		areas.Request
	}) (any, error) {
		return areas.Find(c, source, request.Request)
	})
}
