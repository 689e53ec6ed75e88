// Package runner packs tables into programs and runs them on the workers.
package runner

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/schema"
)

// RowsPerProgram bounds the engine's memory: it holds all of a program's tables at once.
const RowsPerProgram = 2_000_000

// Task is a table and what to do with its cells.
type Task struct {
	Tabulation spc.Tabulation
	// Subject names the table in errors.
	Subject string
	// Labels asks for the coding of the first dimension.
	Labels bool
	// Rows estimates the FREQ rows, margins included.
	Rows int64
	// Use keeps nothing if it fails, since the table may then be asked for again.
	Use func(*freq.Cells) error
}

// output tells a worker what to make of the task's table.
func (t Task) output() worker.Output {
	output := worker.Output{Shape: freq.Shape{Labels: t.Labels}, Numbers: t.Tabulation.Average}
	for _, term := range t.Tabulation.Terms {
		output.Kinds = append(output.Kinds, term.Kind())
	}
	return output
}

// Runner asks one database for tables.
type Runner struct {
	Ladder   *fallback.Ladder
	pool     *worker.Pool
	writer   *spc.Writer
	costs    atomic.Pointer[Costs]
	programs atomic.Int64
}

// New takes the database's entities, to keep generated names clear of theirs.
func New(pool *worker.Pool, entities []*schema.Entity, learnt fallback.State) *Runner {
	var taken []string
	for _, e := range entities {
		taken = append(taken, e.Name)
		for _, v := range e.Variables {
			taken = append(taken, v.Name, v.Alias)
		}
	}
	return &Runner{Ladder: fallback.New(learnt, Curable), pool: pool, writer: spc.NewWriter(taken)}
}

// Programs is how many have been sent to the engine.
func (r *Runner) Programs() int64 { return r.programs.Load() }

// Pack groups tasks into programs, in order.
func (r *Runner) Pack(tasks []Task) (programs [][]Task) {
	for len(tasks) > 0 {
		n := r.tasksThatFit(tasks)
		programs = append(programs, tasks[:n])
		tasks = tasks[n:]
	}
	return programs
}

// tasksThatFit is how many of the first tasks go in one program: at least one.
func (r *Runner) tasksThatFit(tasks []Task) int {
	tasks = tasks[:min(len(tasks), r.Ladder.Style().MaxTables)]
	rows := tasks[0].Rows
	for n := 1; n < len(tasks); n++ {
		rows += tasks[n].Rows
		if rows > RowsPerProgram {
			return n
		}
	}
	return len(tasks)
}

// Text is the SPC of one program.
func (r *Runner) Text(selection spc.Selection, tasks []Task) (string, error) {
	tables := make([]spc.Tabulation, len(tasks))
	for i, task := range tasks {
		tables[i] = task.Tabulation
	}
	return r.writer.Program(selection, tables...)
}

// Run runs the tasks in order, in as few programs as it can. A table that may be empty must be run alone.
func (r *Runner) Run(ctx context.Context, selection spc.Selection, tasks ...Task) error {
	for _, program := range r.Pack(tasks) {
		if err := r.runProgram(ctx, r.Ladder.Style(), selection, program); err != nil {
			return err
		}
	}
	return nil
}

// Cells runs one table alone.
func (r *Runner) Cells(
	ctx context.Context, selection spc.Selection, subject string, tabulation spc.Tabulation,
) (cells *freq.Cells, err error) {
	keep := func(found *freq.Cells) error {
		cells = found
		return nil
	}
	err = r.Run(ctx, selection, Task{Tabulation: tabulation, Subject: subject, Use: keep})
	return cells, err
}

// Confirm runs one table in a new process, where nothing that ran before can bear on it.
func (r *Runner) Confirm(ctx context.Context, selection spc.Selection, task Task) error {
	style := r.Ladder.Style()
	style.FreshProcess = true
	return r.runProgram(ctx, style, selection, []Task{task})
}

// attempts is one program's progress through the styles in which it is tried.
type attempts struct {
	selection spc.Selection
	// pending starts with the program that failed last, which had so many tables.
	pending []Task
	tables  int
	// used is how many of pending have had their cells, and must not get them twice.
	used int
}

func (r *Runner) runProgram(ctx context.Context, style fallback.Style, selection spc.Selection, tasks []Task) error {
	a := &attempts{selection: selection, pending: tasks}
	return r.Ladder.Try(style, a.steps(), func(style fallback.Style) error {
		for len(a.pending) > 0 {
			a.tables = min(len(a.pending), style.MaxTables)
			if err := r.attempt(ctx, style, a); err != nil {
				return err
			}
			a.pending = a.pending[a.tables:]
			a.used -= a.tables
		}
		return nil
	})
}

// steps ends with one table in a new process.
func (a *attempts) steps() iter.Seq[fallback.Step] {
	notLocked := func(err error) bool { return !locked(err) }
	oneProcess := fallback.OneProcess.Only(locked)
	fixed := []fallback.Step{
		oneProcess, fallback.FreshProcess.Only(notLocked), oneProcess, fallback.OpenSessions.Only(crashed),
	}
	return func(yield func(fallback.Step) bool) {
		for _, step := range fixed {
			if !yield(step) {
				return
			}
		}
		for a.tables > 1 {
			if !yield(fallback.FewerTables(a.tables)) {
				return
			}
		}
	}
}

func (r *Runner) attempt(ctx context.Context, style fallback.Style, a *attempts) error {
	tasks := a.pending[:a.tables]
	text, err := r.Text(a.selection, tasks)
	if err != nil {
		return err
	}
	program := worker.Program{
		Text:        text,
		Selects:     a.selection != spc.Selection{},
		Fresh:       style.FreshProcess,
		Alone:       style.OneProcess,
		KeepSession: style.OpenSessions,
	}
	for _, task := range tasks {
		program.Outputs = append(program.Outputs, task.output())
	}
	r.programs.Add(1)
	err = r.pool.Run(ctx, program, func(i int, cells *freq.Cells) error {
		if i < a.used {
			return nil
		}
		if err := tasks[i].Use(cells); err != nil {
			return err
		}
		a.used++
		return nil
	})
	kind := fault.KindOf(err)
	if err == nil || kind == fault.Cancelled {
		return err
	}
	subject := tasks[min(a.used, len(tasks)-1)].Subject
	others := len(tasks) - a.used - 1
	concernsWholeProgram := kind == fault.Engine || kind == fault.SPCCompile
	if others > 0 && concernsWholeProgram {
		subject += fmt.Sprintf(" and %d more tables", others)
	}
	return fault.New(kind, "reading %s in %s: %w", subject, a.selection, err)
}
