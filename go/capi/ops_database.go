package main

import (
	"sync"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/lookup"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/scan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/source"
)

type openRequest struct {
	source.Request
	schema.Reading
}

// database is what Python's Database holds. It opens its files again when they have changed.
type database struct {
	request openRequest
	mutex   sync.Mutex
	open    *resource // a *source.Source
}

// current returns the source as it is now, which stays open until the call ends.
func (d *database) current(c *call) (*source.Source, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.open == nil || d.open.value.(*source.Source).Changed() {
		s, err := source.Open(c, d.request.Request)
		if err != nil {
			return nil, err
		}
		if err := s.Database.Schema().DecideForDatabase(d.request.Reading); err != nil {
			s.Close()
			return nil, err
		}
		if d.open != nil {
			d.open.release()
		}
		d.open = newResource(s, s.Close)
	}
	d.open.retain()
	c.uses = append(c.uses, d.open)
	return d.open.value.(*source.Source), nil
}

func (c *call) source(handle uint64) (*source.Source, error) {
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
func onDatabase[Request targeted](name string, run func(*call, *source.Source, Request) (any, error)) {
	on(name, (*call).source, func(c *call, s *source.Source, request Request) (any, error) {
		result, err := run(c, s, request)
		return result, lookup.Explain(c, scan.FromDatabase(s.Database), err)
	})
}

func init() {
	register("open", func(c *call, request openRequest) (any, error) {
		d := &database{request: request}
		s, err := d.current(c)
		if err != nil {
			return nil, err
		}
		handle := keep(d, func() { d.open.release() })
		return map[string]any{"handle": handle, "path": s.Path, "engine": s.Database.Runtime().Engine}, nil
	})
	onDatabase("inspect", func(c *call, s *source.Source, _ sourceRequest) (any, error) {
		inspection, err := engine.Inspect(c, s.Database)
		if err != nil {
			return nil, err
		}
		inspection.Source.Path = s.Path
		return keepSchema(s.Database.Schema(), inspection), nil
	})
	onDatabase("plan", func(c *call, s *source.Source, request struct {
		sourceRequest
		plan.Request
	}) (any, error) {
		return plan.Describe(c, s.Database, request.Request)
	})
}
