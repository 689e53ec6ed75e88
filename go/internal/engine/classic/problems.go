package classic

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// ownProblem says why e's rows cannot be told apart or placed under its parent's.
func (db *database) ownProblem(e *schema.Entity) string {
	switch {
	case e.IsRoot():
		return ""
	case db.pointers[e].problem != "":
		return db.pointers[e].problem
	case e.Area && db.codeColumn(e).file.problem != "":
		return "its codes cannot be read: " + db.codeColumn(e).file.problem
	}
	return ""
}

// entityProblem is e's own problem, or else that of the nearest ancestor with one.
func (db *database) entityProblem(e *schema.Entity) string {
	if problem := db.ownProblem(e); problem != "" {
		return problem
	}
	for above := e.Parent; above != nil; above = above.Parent {
		if problem := db.ownProblem(above); problem != "" {
			return "it lies within " + above.Name + ", which cannot be read: " + problem
		}
	}
	return ""
}

func (db *database) mustRead(e *schema.Entity) error {
	if problem := db.entityProblem(e); problem != "" {
		return fault.New(fault.DatabaseOpen, "%s cannot be read: %s", e.Name, problem)
	}
	return nil
}

// Unavailable implements engine.Database.
func (db *database) Unavailable(_ context.Context, tables []engine.Projection) ([]engine.Problem, error) {
	var problems []engine.Problem
	for _, table := range tables {
		e := table.Entity
		if reason := db.entityProblem(e); reason != "" {
			problems = append(problems, engine.Problem{Entity: e.Name, Reason: reason, Kind: fault.DatabaseOpen})
		}
		for _, v := range table.Variables {
			if reason := db.columns[e][v.Name].file.problem; reason != "" {
				problems = append(problems, variableProblem(v, reason))
			}
		}
	}
	return problems, nil
}

func variableProblem(v *schema.Variable, reason string) engine.Problem {
	return engine.Problem{Entity: v.Entity.Name, Variable: v.Name, Reason: reason, Kind: fault.DatabaseOpen}
}

// Warnings lists what cannot be read. An entity that cannot stands for its variables.
func (db *database) Warnings() (warnings []string) {
	problems, _ := db.Unavailable(context.Background(), engine.Everything(db.schema))
	for _, problem := range problems {
		if problem.Variable == "" || db.entityProblem(db.schema.Named(problem.Entity)) == "" {
			warnings = append(warnings, problem.String())
		}
	}
	return warnings
}

// Undecodable implements engine.Database. Only text can fail to decode.
func (db *database) Undecodable(ctx context.Context, tables []engine.Projection) ([]engine.Problem, error) {
	var suspects []*schema.Variable
	for _, table := range tables {
		for _, v := range table.Variables {
			if db.columns[v.Entity][v.Name].storage == storageCHR {
				suspects = append(suspects, v)
			}
		}
	}
	problems := make([]engine.Problem, len(suspects))
	err := parallel.Each(ctx, parallel.Cores(), len(suspects), func(ctx context.Context, i int) error {
		err := db.eachWindow(ctx, suspects[i], func(*column.Vector) bool { return true })
		if bad, ok := errors.AsType[*badValue](err); ok {
			problems[i] = variableProblem(suspects[i], bad.Error())
			return nil
		}
		return err
	})
	return slices.DeleteFunc(problems, func(p engine.Problem) bool { return p.Reason == "" }), err
}

// badValue is a stored value that its declaration cannot explain.
type badValue struct {
	file, reason string
	row          int // from 1
}

func (b *badValue) Error() string {
	return fmt.Sprintf("row %d of file %s %s", b.row, b.file, b.reason)
}
