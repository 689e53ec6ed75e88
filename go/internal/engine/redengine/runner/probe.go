package runner

import (
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/schema"
)

// Refused reports whether err is the engine's answer to a probe: it rejected the program,
// or returned something other than what was asked for. A crash or a time-out is no answer.
func Refused(err error) bool {
	switch fault.KindOf(err) {
	case fault.SPCCompile, fault.Identity, fault.Validation:
		return true
	case fault.Engine:
		return !errors.Is(err, worker.ErrNoAnswer)
	}
	return false
}

// Passed is the verdict of a probe for something that rxdb can do without. Crashing on it is failing it.
func Passed(err error) (bool, error) {
	if Refused(err) || errors.Is(err, worker.ErrCrashed) {
		return false, nil
	}
	return err == nil, err
}

func expectConstant(e *schema.Entity, value int) Task {
	isChanged := func(got int64) bool { return got != int64(value) }
	return Task{
		Tabulation: spc.Freq(spc.Constant(e, value)),
		Subject:    "the count of " + e.Name,
		Use: func(cells *freq.Cells) error {
			if slices.ContainsFunc(cells.Dimensions[0].Ints, isChanged) {
				return fault.New(fault.Validation, "a constant came back changed")
			}
			return nil
		},
	}
}

// ProbeDefines finds whether one program's definitions reach the next. It comes before any other program.
func (r *Runner) ProbeDefines(ctx context.Context, e *schema.Entity) error {
	earlier, err := r.Text(spc.Selection{}, []Task{expectConstant(e, 2)})
	if err != nil {
		return err
	}
	err = r.run(ctx, spc.Selection{}, []Task{expectConstant(e, 1)}, earlier)
	forgets, err := Passed(err)
	r.KeepsDefines = !forgets
	return err
}

// ProbeSeveralTables finds whether a program can hold several tables, returned in order.
// e has records in the selection.
func (r *Runner) ProbeSeveralTables(ctx context.Context, selection spc.Selection, e *schema.Entity) (err error) {
	tasks := []Task{expectConstant(e, 2), expectConstant(e, 3), expectConstant(e, 1)}
	err = r.run(ctx, selection, tasks, "")
	r.SeveralTables, err = Passed(err)
	return err
}
