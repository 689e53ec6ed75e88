package stage

import (
	"context"
	"errors"
	"iter"
	"sync"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/model/schema"
)

// attempt is one try at a job. What it reads becomes part of the Records only if all of it passes.
type attempt struct {
	*Records
	job
	style fallback.Style

	guard sync.Mutex // of the rest, since programs run side by side
	// orders has, for an entity straight below its scope, the scope's rows in the order of the engine's IDs.
	orders map[*schema.Entity][]int
	read   map[string]*stagedColumn
	reals  map[*schema.Variable]catalog.Reals
	// miscounted is the entity of the last table whose counts were wrong.
	miscounted *schema.Entity
}

func (r *Records) newAttempt(j job, style fallback.Style) *attempt {
	return &attempt{
		Records: r,
		job:     j,
		style:   style,
		orders:  map[*schema.Entity][]int{},
		read:    map[string]*stagedColumn{},
		reals:   map[*schema.Variable]catalog.Reals{},
	}
}

func (r *Records) runJobs(ctx context.Context, jobs []job) error {
	return parallel.Each(ctx, r.workers, len(jobs), func(ctx context.Context, i int) error {
		return r.runJob(ctx, jobs[i])
	})
}

// runJob tries a job in ever plainer styles, and then one level down.
func (r *Records) runJob(ctx context.Context, j job) error {
	if fitting := r.fit(j); len(fitting) != 1 || fitting[0].area != j.area { // an earlier job may have found a limit
		return r.runJobs(ctx, fitting)
	}
	ladder := r.catalog.Runner.Ladder
	var last *attempt
	failure := ladder.Try(ladder.Style(), r.stepsFor(j), func(style fallback.Style) error {
		last = r.newAttempt(j, style)
		return last.run(ctx)
	})
	if failure == nil {
		return last.commit(ctx)
	}
	smaller, canSplit := r.split(j)
	if !canSplit || !runner.Curable(failure) {
		return r.catalog.Diagnose(ctx, j.area, last.miscounted, failure)
	}
	if err := r.runJobs(ctx, smaller); err != nil {
		return err
	}
	ladder.Keep(fallback.SmallerAreas(r.mostRecords(j)), failure)
	return nil
}

// stepsFor lists the forms of a job's tables that an engine might reject.
func (r *Records) stepsFor(j job) iter.Seq[fallback.Step] {
	steps := []fallback.Step{fallback.StoredCodes.Only(runner.Rejected)}
	for width := r.widthFor(fallback.Boldest(), 0); j.values && width > 1; width-- {
		steps = append(steps, fallback.NarrowerTables(width).Only(isLimit))
	}
	return fallback.Steps(steps...)
}

func isLimit(err error) bool { return runner.Rejected(err) || runner.Thrown(err) }

// run cuts the tables into programs, so that even one huge area keeps every worker busy.
func (a *attempt) run(ctx context.Context) error {
	selection := a.catalog.Select(a.area)
	for _, programs := range a.waves() {
		err := parallel.Each(ctx, a.workers, len(programs), func(ctx context.Context, i int) error {
			return a.catalog.Runner.Run(ctx, selection, programs[i]...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// waves are the job's programs, in groups that run one after another.
func (a *attempt) waves() [][][]runner.Task {
	var ordering, tasks []runner.Task
	for _, table := range a.tables {
		e := table.Entity
		own := a.areaTasks
		if e.IsRecord() {
			own = a.recordTasks
		}
		for i, task := range own(table) {
			task.Use = a.blaming(e, task.Use)
			if i == 0 && a.values && a.needsOrder(e) {
				ordering = append(ordering, task)
			} else {
				tasks = append(tasks, task)
			}
		}
	}
	return [][][]runner.Task{a.catalog.Runner.Pack(ordering), a.catalog.Runner.Pack(tasks)}
}

// blaming notes which entity a table that fails was about.
func (a *attempt) blaming(e *schema.Entity, use func(*freq.Cells) error) func(*freq.Cells) error {
	return func(cells *freq.Cells) error {
		err := use(cells)
		if errors.Is(err, freq.ErrMiscount) {
			a.guard.Lock()
			defer a.guard.Unlock()
			a.miscounted = e
		}
		return err
	}
}

// add gives a variable more of what was read.
func (a *attempt) add(v *schema.Variable, read stagedColumn) {
	a.guard.Lock()
	defer a.guard.Unlock()
	if a.read[v.FullName()] == nil {
		a.read[v.FullName()] = &stagedColumn{}
	}
	a.read[v.FullName()].merge(&read)
}

// noteReals keeps what is needed to check a real variable's table, if it is one, for rounding.
func (a *attempt) noteReals(v *schema.Variable, cells *freq.Cells) {
	if v.Kind != schema.Real {
		return
	}
	a.guard.Lock()
	defer a.guard.Unlock()
	a.reals[v] = catalog.Summarise(cells)
}

func (a *attempt) commit(ctx context.Context) error {
	for v, values := range a.reals {
		if err := a.catalog.CheckReal(ctx, a.area, v, values); err != nil {
			return err
		}
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for name, read := range a.read {
		a.columns[name].merge(read)
	}
	return nil
}
