package redengine

import (
	"context"
	"errors"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// Unavailable tries each variable once, in a small area, so that a rejected one spoils no batch later.
func (db *database) Unavailable(ctx context.Context, tables []engine.Projection) ([]engine.Problem, error) {
	defer db.remember()
	db.trying.Lock()
	defer db.trying.Unlock()
	var problems []engine.Problem
	for _, table := range tables {
		if problem := db.catalog.Problem(table.Entity); problem != nil {
			problems = append(problems, *problem)
			continue
		}
		if err := refuseKeptCodes(table.Variables); err != nil {
			return nil, err
		}
		if err := db.tryVariables(ctx, table); err != nil {
			return nil, err
		}
		for _, v := range table.Variables {
			if problem := db.trials[v.FullName()]; problem != nil {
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
		_, tried := db.trials[v.FullName()]
		switch {
		case tried:
		case v.Kind == schema.Real:
			err = db.record(v, db.catalog.TryReal(ctx, v))
		case catalog.HasOwnAlias(v) || !spc.Nameable(v.Name):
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

// tryTogether runs the variables' one-way tables. The runner narrows a program that fails down to one table,
// so the culprit is the first that has not come back.
func (db *database) tryTogether(ctx context.Context, variables []*schema.Variable) error {
	if len(variables) == 0 {
		return nil
	}
	area, found, err := db.catalog.Home(ctx, variables[0].Entity)
	if !found {
		return err
	}
	passFirst := func(*freq.Cells) error {
		db.trials[variables[0].FullName()] = nil
		variables = variables[1:]
		return nil
	}
	for len(variables) > 0 {
		var tasks []runner.Task
		for _, v := range variables {
			task := runner.Task{Tabulation: spc.Freq(spc.Stored(v)), Subject: v.FullName(), Use: passFirst}
			tasks = append(tasks, task)
		}
		failure := db.catalog.Runner.Run(ctx, db.catalog.Select(area), tasks...)
		if failure == nil {
			break
		}
		if err := db.record(variables[0], failure); err != nil {
			return err
		}
		variables = variables[1:]
	}
	return nil
}

// record notes the outcome of a trial. Only a refusal makes a variable unavailable: any other failure stops the run.
func (db *database) record(v *schema.Variable, err error) error {
	problem := &engine.Problem{Entity: v.Entity.Name, Variable: v.Name}
	switch {
	case err == nil:
		problem = nil
	case errors.Is(err, catalog.ErrInexact):
		problem.Kind = fault.MissingCapability
		problem.Reason = err.Error()
	case runner.Rejected(err) || runner.Thrown(err):
		problem.Kind = fault.VariableAmbiguity
		problem.Reason = err.Error()
	default:
		return err
	}
	db.trials[v.FullName()] = problem
	return nil
}
