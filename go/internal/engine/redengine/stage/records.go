package stage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/model/schema"
)

// Records implements engine.Records.
type Records struct {
	catalog  *catalog.Catalog
	request  engine.Request
	nestings map[*schema.Entity]*nesting
	store    store

	mutex   sync.Mutex // guards the columns while they fill
	columns map[string]*stagedColumn
}

type stagedColumn struct {
	blocks []block
	counts []extent
	coding schema.Coding
}

func newRecords(c *catalog.Catalog, request engine.Request) (_ *Records, err error) {
	request.BatchWidth = cmp.Or(request.BatchWidth, DefaultWidth)
	if request.BatchWidth < 1 || request.BatchWidth > maxWidth {
		return nil, fault.New(fault.Usage, "batch_width must be from 1 to %d, not %d; "+
			"each variable more doubles the engine's work", maxWidth, request.BatchWidth)
	}
	r := &Records{
		catalog:  c,
		request:  request,
		nestings: map[*schema.Entity]*nesting{},
		columns:  map[string]*stagedColumn{},
	}
	for _, table := range request.Tables {
		if table.Entity.IsRecord() {
			if r.nestings[table.Entity], err = r.newNesting(table.Entity); err != nil {
				return nil, err
			}
		}
		for _, v := range table.Variables {
			r.columns[v.FullName()] = &stagedColumn{}
		}
	}
	return r, nil
}

// Fetch runs a request's programs, on up to workers processes at once.
func Fetch(ctx context.Context, c *catalog.Catalog, request engine.Request, workers int) (*Records, error) {
	r, err := newRecords(c, request)
	if err != nil {
		return nil, err
	}
	if err := r.fill(ctx, workers); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Records) fill(ctx context.Context, workers int) error {
	programs, err := r.programs()
	if err != nil {
		return err
	}
	err = parallel.Each(ctx, workers, len(programs), func(ctx context.Context, i int) error {
		return r.catalog.Runner.Run(ctx, r.catalog.Select(programs[i].area), programs[i].tasks...)
	})
	if err != nil {
		return err
	}
	for _, table := range r.request.Tables {
		if err := r.finishLinks(table.Entity); err != nil {
			return err
		}
	}
	for _, c := range r.columns {
		slices.SortFunc(c.blocks, func(a, b block) int { return a.rows.Lo - b.rows.Lo })
	}
	return nil
}

// programs cuts the jobs into programs, so that even one huge area keeps every worker busy.
func (r *Records) programs() (programs []job, err error) {
	jobs, err := r.plan()
	for _, j := range jobs {
		for _, tasks := range r.catalog.Runner.Pack(j.tasks) {
			programs = append(programs, job{area: j.area, tasks: tasks})
		}
	}
	return programs, err
}

// Explain describes the programs that Fetch would run.
func Explain(c *catalog.Catalog, request engine.Request) (out engine.Explanation, err error) {
	r, err := newRecords(c, request)
	if err != nil {
		return out, err
	}
	programs, err := r.programs()
	for _, program := range programs {
		out.Programs++
		for _, task := range program.tasks {
			out.FreqRows += task.Rows
		}
		if program.area == programs[0].area {
			text, err := r.catalog.Runner.Text(r.catalog.Select(program.area), program.tasks)
			if err != nil {
				return out, err
			}
			out.Examples = append(out.Examples, text)
		}
	}
	return out, err
}

func (r *Records) keepCounts(v *schema.Variable, cells *freq.Cells) error {
	coding := cells.Coding
	cells.Coding = schema.Coding{}
	where, err := r.store.encode(cells)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	c := r.columns[v.FullName()]
	c.counts = append(c.counts, where)
	c.coding.Merge(coding)
	return err
}

// Count implements engine.Records.
func (r *Records) Count(_ context.Context, v *schema.Variable, add func(engine.Tally)) error {
	for _, where := range r.columns[v.FullName()].counts {
		var cells freq.Cells
		if err := r.store.decode(where, &cells); err != nil {
			return err
		}
		add(engine.Tally{Values: &cells.Dimensions[0], Counts: cells.Counts})
	}
	return nil
}

// CountChildren implements engine.Records. The engine's one table of links is all that there is.
func (r *Records) CountChildren(context.Context, *schema.Entity, func(engine.Families)) error {
	return errors.ErrUnsupported
}

// Coding implements engine.Records.
func (r *Records) Coding(v *schema.Variable) schema.Coding { return r.columns[v.FullName()].coding }

// Close implements engine.Records.
func (r *Records) Close() error { return r.store.close() }
