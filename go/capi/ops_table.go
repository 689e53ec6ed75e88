package main

import (
	"rxdb/go/internal/analysis/export"
	"rxdb/go/internal/analysis/result"
)

type tableRequest struct {
	Table uint64 `json:"table"`
	Rows  int64  `json:"rows"`
}

func (r tableRequest) handle() uint64 { return r.Table }

// onTable registers an operation on the table that its request names.
func onTable[Request targeted](name string, run func(*call, *result.Table, Request) (any, error)) {
	on(name, use[*result.Table], run)
}

// keepTable describes a table to Python.
func (c *call) keepTable(table *result.Table, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"handle":  c.keepWithUses(table, table.Close),
		"columns": table.Columns(),
		"rows":    table.Rows,
		"notes":   table.Notes,
		"remarks": table.Remarks,
		"hidden":  table.Hidden,
	}, nil
}

func (c *call) reportStage(stage string, done, total int64) {
	c.report(progress{Stage: stage, Done: done, Total: total})
}

func init() {
	onTable("table.stream", func(c *call, table *result.Table, _ tableRequest) (any, error) {
		return exportStream(table, c.extend()), nil
	})
	onTable("table.collect", func(c *call, table *result.Table, _ tableRequest) (any, error) {
		return c.keepTable(table.Collect(c))
	})
	onTable("table.head", func(c *call, table *result.Table, request tableRequest) (any, error) {
		return c.keepTable(table.Head(c, request.Rows))
	})
	onTable("table.count", func(c *call, table *result.Table, _ tableRequest) (any, error) {
		return table.Count(c)
	})
	onTable("table.values", func(c *call, table *result.Table, _ tableRequest) (any, error) {
		return table.Values(c)
	})
	onTable("table.export", func(c *call, table *result.Table, request struct {
		tableRequest
		export.Request
	}) (any, error) {
		return export.Write(c, table, request.Request, c.reportStage)
	})
}
