package stage

import (
	"context"
	"errors"
	"slices"
	"sync"

	"rxdb/go/internal/base/fault"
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
	workers  int

	mutex   sync.Mutex // guards the columns while they fill
	columns map[string]*stagedColumn
}

type stagedColumn struct {
	blocks []block
	counts []extent
	coding schema.Coding
}

func (c *stagedColumn) merge(more *stagedColumn) {
	c.blocks = append(c.blocks, more.blocks...)
	c.counts = append(c.counts, more.counts...)
	c.coding.Merge(more.coding)
}

func newRecords(ctx context.Context, c *catalog.Catalog, request engine.Request) (_ *Records, err error) {
	if request.BatchWidth < 0 || request.BatchWidth > maxWidth {
		return nil, fault.New(fault.Usage, "batch_width must be from 1 to %d, not %d; "+
			"each variable more doubles the engine's work", maxWidth, request.BatchWidth)
	}
	r := &Records{
		catalog:  c,
		request:  request,
		workers:  max(1, request.Workers),
		nestings: map[*schema.Entity]*nesting{},
		columns:  map[string]*stagedColumn{},
	}
	for _, table := range request.Tables {
		if table.Entity.IsRecord() {
			if r.nestings[table.Entity], err = r.newNesting(ctx, table.Entity); err != nil {
				return nil, err
			}
		}
		for _, v := range table.Variables {
			r.columns[v.FullName()] = &stagedColumn{}
		}
	}
	return r, nil
}

// Fetch runs a request's programs, on up to request.Workers processes at once.
func Fetch(ctx context.Context, c *catalog.Catalog, request engine.Request) (*Records, error) {
	r, err := newRecords(ctx, c, request)
	if err != nil {
		return nil, err
	}
	if err := r.fill(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Records) fill(ctx context.Context) error {
	jobs, err := r.plan()
	if err != nil {
		return err
	}
	if err := r.runJobs(ctx, jobs); err != nil {
		return err
	}
	for _, c := range r.columns {
		slices.SortFunc(c.blocks, func(a, b block) int { return a.rows.Lo - b.rows.Lo })
	}
	return r.finishLinks()
}

// Explain describes the programs that Fetch would run.
func Explain(ctx context.Context, c *catalog.Catalog, request engine.Request) (out engine.Explanation, err error) {
	r, err := newRecords(ctx, c, request)
	if err != nil {
		return out, err
	}
	jobs, err := r.plan()
	var tables int64
	for _, j := range jobs {
		isExample := len(out.Examples) == 0
		for _, program := range slices.Concat(r.newAttempt(j, c.Runner.Ladder.Style()).waves()...) {
			out.Programs++
			tables += int64(len(program))
			for _, task := range program {
				out.FreqRows += task.Rows
			}
			if !isExample {
				continue
			}
			text, err := c.Runner.Text(c.Select(j.area), program)
			if err != nil {
				return out, err
			}
			out.Examples = append(out.Examples, text)
		}
	}
	if costs := c.Runner.Measured(); costs != nil {
		out.Seconds = costs.Seconds(out.Programs, tables, out.FreqRows)
	}
	return out, err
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
