package main

import (
	"sync"

	"rxdb/go/internal/analysis/areas"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/engine/open"
	"rxdb/go/internal/plan"
)

// database is what Python's Database holds. It opens its files again when they have changed.
type database struct {
	request open.Request
	mutex   sync.Mutex
	open    *resource // a *open.Source
}

// current returns the source as it is now, which stays open until the call ends.
func (d *database) current(c *call) (*open.Source, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.open == nil || d.open.value.(*open.Source).Changed() {
		s, err := open.Database(c, d.request)
		if err != nil {
			return nil, err
		}
		d.request.Findings = nil // they would not hold for files that have changed
		if d.open != nil {
			d.open.release()
		}
		d.open = newResource(s, s.Close)
	}
	d.open.retain()
	c.uses = append(c.uses, d.open)
	return d.open.value.(*open.Source), nil
}

func (c *call) source(handle uint64) (*open.Source, error) {
	d, err := use[*database](c, handle)
	if err != nil {
		return nil, err
	}
	return d.current(c)
}

// sourceRequest is the part of a request that names a database or a dataset.
type sourceRequest struct {
	Source uint64 `json:"source"`
}

func (r sourceRequest) handle() uint64 { return r.Source }

// onDatabase registers an operation on the database that its request names.
func onDatabase[Request targeted](name string, run func(*call, *open.Source, Request) (any, error)) {
	on(name, (*call).source, func(c *call, s *open.Source, request Request) (any, error) {
		result, err := run(c, s, request)
		return result, areas.Explain(c, scan.FromDatabase(s.Database), err)
	})
}

func init() {
	register("open", func(c *call, request open.Request) (any, error) {
		d := &database{request: request}
		s, err := d.current(c)
		if err != nil {
			return nil, err
		}
		handle := keep(d, func() { d.open.release() })
		return map[string]any{"handle": handle, "path": s.Path, "engine": s.Database.Runtime().Engine}, nil
	})
	onDatabase("inspect", func(c *call, s *open.Source, _ sourceRequest) (any, error) {
		inspection, err := s.Inspect(c)
		if err != nil {
			return nil, err
		}
		return keepSchema(inspection.Schema, inspection), nil
	})
	onDatabase("plan", func(c *call, s *open.Source, request struct {
		sourceRequest
		plan.Request
	}) (any, error) {
		return plan.Describe(c, s.Database, request.Request)
	})
}
