package main

import (
	"context"
	"sync/atomic"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/analysis/tabulate"
	"rxdb/go/internal/engine/open"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
	"rxdb/go/internal/validate/totals"
)

type extractRequest struct {
	sourceRequest
	extract.Request
}

// job is an extraction whose parts an executor runs. Its progress goes to the call that is now driving it.
type job struct {
	*extract.Job
	driver atomic.Pointer[call]
}

type jobRequest struct {
	Job uint64 `json:"job"`
}

func (r jobRequest) handle() uint64 { return r.Job }

func init() {
	onDatabase("extract", func(c *call, s *open.Source, request extractRequest) (any, error) {
		request.SourcePath = s.Path
		return extract.Run(c, s.Database, request.Request, func(p extract.Progress) { c.report(progress(p)) })
	})
	onDatabase("extract.begin", func(c *call, s *open.Source, request extractRequest) (_ any, err error) {
		j := &job{}
		j.driver.Store(c)
		request.SourcePath = s.Path
		report := func(p extract.Progress) { j.driver.Load().report(progress(p)) }
		j.Job, err = extract.Begin(c, s.Database, request.Request, report)
		if err != nil {
			return nil, err
		}
		handle := c.keepWithUses(j, j.Close)
		return map[string]any{"handle": handle, "tasks": j.Tasks(), "findings": s.Database.Findings()}, nil
	})
	onDatabase("extract.task", func(c *call, s *open.Source, request struct {
		sourceRequest
		Task extract.Task
	}) (any, error) {
		return nil, extract.RunTask(c, s.Database, request.Task)
	})
	on("extract.finish", use[*job], func(c *call, j *job, _ jobRequest) (any, error) {
		j.driver.Store(c)
		return j.Finish(c)
	})
	register("validate", runValidation)
}

func runValidation(c *call, request struct {
	sourceRequest
	totals.Request
	Dataset string `json:"path"`
	Level   string `json:"level"`
}) (any, error) {
	report := func(done, total int64) { c.report(progress{Stage: "validating", Done: done, Total: total}) }
	options := validate.Options{Level: request.Level, Totals: request.Request, Progress: report}
	options.Totals.CountWhere = countWhere
	if request.Source != 0 {
		s, err := c.source(request.Source)
		if err != nil {
			return nil, err
		}
		options.Source = s.Database
	}
	return validate.Run(c, request.Dataset, options)
}

// countWhere is a totals.Counter. It tabulates, so that a condition means the same in both.
func countWhere(
	ctx context.Context, d *dataset.Dataset, area, e *schema.Entity, where string,
) (map[string]int64, error) {
	request := tabulate.Request{Entity: e.Name, By: []string{area.Name}, Where: &where, Unweighted: true}
	table, err := tabulate.Run(ctx, scan.FromDataset(d), request)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows, err := table.Values(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	for _, row := range rows {
		code, _ := row[0].(string)
		counts[code] = row[len(row)-1].(int64) // the area's name may come between
	}
	return counts, nil
}
