// Package runner packs tables into programs and runs them on the workers.
package runner

import (
	"context"
	"fmt"

	"rxdb/go/internal/base/fault"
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
	Use  func(*freq.Cells) error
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
	pool   *worker.Pool
	writer spc.Writer
	// These are set by ProbeSeveralTables and ProbeDefines.
	SeveralTables, KeepsDefines bool
}

// New takes the database's entities, to keep generated names clear of theirs.
func New(pool *worker.Pool, entities []*schema.Entity) *Runner {
	var taken []string
	for _, e := range entities {
		taken = append(taken, e.Name)
		for _, v := range e.Variables {
			taken = append(taken, v.Name, v.Alias)
		}
	}
	return &Runner{pool: pool, writer: spc.NewWriter(taken)}
}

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
	if !r.SeveralTables {
		return 1
	}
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
		if err := r.run(ctx, selection, program, ""); err != nil {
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

// Count is the engine's own count of an entity's records.
func (r *Runner) Count(ctx context.Context, selection spc.Selection, e *schema.Entity) (int, error) {
	cells, err := r.Cells(ctx, selection, "the count of "+e.Name, spc.Freq(spc.Constant(e, 1)))
	if err != nil {
		return 0, err
	}
	return int(cells.Total()), nil
}

func (r *Runner) run(ctx context.Context, selection spc.Selection, tasks []Task, after string) error {
	text, err := r.Text(selection, tasks)
	if err != nil {
		return err
	}
	program := worker.Program{Text: text, Reopen: r.KeepsDefines, After: after}
	for _, task := range tasks {
		program.Outputs = append(program.Outputs, task.output())
	}
	done := 0
	err = r.pool.Run(ctx, program, func(i int, cells *freq.Cells) error {
		err := tasks[i].Use(cells)
		if err == nil {
			done++
		}
		return err
	})
	kind := fault.KindOf(err)
	if err == nil || kind == fault.Cancelled {
		return err
	}
	subject := tasks[min(done, len(tasks)-1)].Subject
	others := len(tasks) - done - 1
	concernsWholeProgram := kind == fault.Engine || kind == fault.SPCCompile
	if others > 0 && concernsWholeProgram {
		subject += fmt.Sprintf(" and %d more tables", others)
	}
	return fault.New(kind, "reading %s in %s: %w", subject, selection, err)
}
