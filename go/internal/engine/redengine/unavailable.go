package redengine

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

func hasOwnAlias(v *schema.Variable) bool { return strings.EqualFold(v.Name, v.Alias) }

func (db *database) entityProblem(e *schema.Entity) *engine.Problem {
	switch {
	case db.catalog.Unreadable[e] != "":
		return &engine.Problem{Entity: e.Name, Reason: db.catalog.Unreadable[e], Kind: fault.SPCCompile}
	case e.IsRecord() && !db.catalog.CanNumberWithin(e.Scope()):
		const reason = "it lies in no area, and this RedEngine cannot number records over a whole database"
		return &engine.Problem{Entity: e.Name, Reason: reason, Kind: fault.MissingCapability}
	}
	return nil
}

// Unavailable tries each variable once, in a small area, so that a rejected one spoils no batch later.
func (db *database) Unavailable(ctx context.Context, tables []engine.Projection) ([]engine.Problem, error) {
	db.trying.Lock()
	defer db.trying.Unlock()
	if db.problems == nil {
		db.problems = map[string]*engine.Problem{}
	}
	var problems []engine.Problem
	for _, table := range tables {
		if problem := db.entityProblem(table.Entity); problem != nil {
			problems = append(problems, *problem)
			continue
		}
		refusal := refuseKeptCodes(table.Variables)
		failure := db.tryVariables(ctx, table)
		if err := errors.Join(refusal, failure); err != nil {
			return nil, err
		}
		for _, v := range table.Variables {
			if problem := db.problems[v.FullName()]; problem != nil {
				problems = append(problems, *problem)
			}
		}
	}
	return problems, nil
}

func (db *database) tryVariables(ctx context.Context, table engine.Projection) error {
	var together []*schema.Variable
	for _, v := range table.Variables {
		var err error
		_, tried := db.problems[v.FullName()]
		switch {
		case tried || db.Rows(v.Entity) == 0:
		case v.Kind == schema.Real:
			err = db.tryReal(ctx, v)
		case hasOwnAlias(v) || !db.catalog.Runner.SeveralTables:
			err = db.tryTogether(ctx, []*schema.Variable{v})
		default:
			together = append(together, v)
		}
		if err != nil {
			return err
		}
	}
	return db.tryTogether(ctx, together)
}

// tryTogether halves a group that the engine rejects, until the culprits stand alone.
func (db *database) tryTogether(ctx context.Context, variables []*schema.Variable) error {
	if len(variables) == 0 {
		return nil
	}
	e := variables[0].Entity
	tasks := make([]runner.Task, len(variables))
	for i, v := range variables {
		tasks[i] = runner.Task{
			Tabulation: spc.Freq(spc.Stored(v)),
			Subject:    v.FullName(),
			Use:        func(*freq.Cells) error { return nil },
		}
	}
	lowest := db.catalog.SelectableAbove(e)[0]
	area := db.catalog.Smallest(lowest, e, 1)
	err := db.catalog.Runner.Run(ctx, db.catalog.Select(area), tasks...)
	if half := len(variables) / 2; half > 0 && rejects(err) {
		if err := db.tryTogether(ctx, variables[:half]); err != nil {
			return err
		}
		return db.tryTogether(ctx, variables[half:])
	}
	return db.record(err, variables...)
}

// rejects reports whether the engine refused a program, through its compiler or with an exception.
func rejects(err error) bool {
	kind := fault.KindOf(err)
	return kind == fault.SPCCompile || (kind == fault.Engine && runner.Refused(err))
}

// record notes the outcome of a trial. Only a refusal makes a variable unavailable: any other failure stops the run.
func (db *database) record(err error, variables ...*schema.Variable) error {
	if err != nil && !rejects(err) {
		return err
	}
	for _, v := range variables {
		db.problems[v.FullName()] = nil
		if err != nil {
			db.markUnavailable(v, fault.VariableAmbiguity, err.Error())
		}
	}
	return nil
}

func (db *database) markUnavailable(v *schema.Variable, kind fault.Kind, reason string) {
	db.problems[v.FullName()] = &engine.Problem{Entity: v.Entity.Name, Variable: v.Name, Reason: reason, Kind: kind}
}

// tryReal looks for rounding. A check by FREQ would share any rounding of a real
// dimension, so the mean of the categories is compared with the engine's AVERAGE.
func (db *database) tryReal(ctx context.Context, v *schema.Variable) error {
	selection := db.catalog.Select(db.largestTestable(v.Entity))
	cells, err := db.catalog.Runner.Cells(ctx, selection, v.FullName(), spc.Freq(spc.Stored(v)))
	if err != nil {
		return db.record(err, v)
	}
	mean, magnitude, found := meanOf(cells)
	if !found {
		return db.record(nil, v)
	}
	// The layout of an AVERAGE is unpublished, so any of its numbers may be the mean.
	average, err := db.catalog.Runner.Cells(ctx, selection, "the mean of "+v.FullName(), spc.Average(v))
	if err != nil {
		return db.record(err, v)
	}
	isTheMean := func(number float64) bool { return math.Abs(number-mean) <= 1e-9*magnitude }
	if !slices.ContainsFunc(average.Dimensions[0].Reals, isTheMean) {
		db.markUnavailable(v, fault.MissingCapability,
			"RedEngine rounds this real variable in tables: their mean is not the engine's own AVERAGE")
		return nil
	}
	return db.record(nil, v)
}

// meanOf returns the mean of a one-way table's valid values, and that of their absolute values.
func meanOf(cells *freq.Cells) (mean, magnitude float64, found bool) {
	values := &cells.Dimensions[0]
	var sum, absoluteSum, count float64
	for cell, value := range values.Reals {
		if values.State(cell) != column.Valid {
			continue
		}
		weight := float64(cells.Counts[cell])
		sum += weight * value
		absoluteSum += weight * math.Abs(value)
		count += weight
	}
	return sum / count, absoluteSum / count, count != 0
}

// largestTestable is the widest area whose one-way table is sure to fit in a program.
func (db *database) largestTestable(e *schema.Entity) (area catalog.Area) {
	for _, level := range slices.Backward(db.catalog.SelectableAbove(e)) {
		area = db.catalog.Smallest(level, e, runner.RowsPerProgram/4)
		if db.catalog.Under(area, e).Len() <= runner.RowsPerProgram {
			break
		}
	}
	return area
}
