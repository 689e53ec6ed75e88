package plan

import (
	"context"
	"fmt"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
)

// dropUnavailable takes what cannot be read out of the tables, or refuses the request.
func (p *Plan) dropUnavailable(ctx context.Context, db engine.Database, skip bool) (err error) {
	if p.Skipped, err = db.Unavailable(ctx, p.Tables); err != nil {
		return err
	}
	if !skip && len(p.Skipped) > 0 {
		return unreadable(p.Skipped, "To go on without these, run `extract` with `skip_unavailable=True`.")
	}
	if !skip {
		return nil // a bad value stops the run when it is met, which spares the sound ones a pass
	}
	p.Tables = without(p.Tables, p.Skipped)
	undecodable, err := db.Undecodable(ctx, p.Tables)
	p.Tables = without(p.Tables, undecodable)
	p.Skipped = append(p.Skipped, undecodable...)
	return err
}

// unreadable is the error for a request that needs things which cannot be read.
// In a long list, an entity that cannot be read stands for its variables.
func unreadable(problems []engine.Problem, remedy string) error {
	const longList = 20
	var lines []string
	lostEntities := map[string]bool{}
	for _, problem := range problems {
		if problem.Variable == "" {
			lostEntities[problem.Entity] = true
		} else if lostEntities[problem.Entity] && len(problems) > longList {
			continue
		}
		lines = append(lines, problem.String())
	}
	if len(lines) < len(problems) {
		lines = append(lines, fmt.Sprintf("and %d variables of those entities", len(problems)-len(lines)))
	}
	return fault.List(problems[0].Kind, "some of the database cannot be read", lines, remedy)
}

// without drops what cannot be read, and the descendants of such entities.
func without(tables []engine.Projection, problems []engine.Problem) (kept []engine.Projection) {
	type subject struct{ entity, variable string }
	listed := map[subject]bool{}
	for _, p := range problems {
		listed[subject{entity: p.Entity, variable: p.Variable}] = true
	}
	entityIsLost := func(e *schema.Entity) bool { return listed[subject{entity: e.Name}] }
	variableIsLost := func(v *schema.Variable) bool { return listed[subject{entity: v.Entity.Name, variable: v.Name}] }
	for _, t := range tables {
		if !slices.ContainsFunc(t.Entity.Path(), entityIsLost) {
			t.Variables = slices.DeleteFunc(t.Variables, variableIsLost)
			kept = append(kept, t)
		}
	}
	return kept
}
