package redengine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/schema"
)

// largestPartition keeps a table of the default width within one program.
const largestPartition = runner.RowsPerProgram >> stage.DefaultWidth

type database struct {
	*catalog.Catalog
	files    []engine.File
	runtime  engine.Runtime
	identity map[*schema.Entity]identity // by scope

	trying   sync.Mutex
	problems map[string]*engine.Problem // by full name; nil for a variable that works
}

func (db *database) Schema() *schema.Schema                  { return db.Catalog.Schema }
func (db *database) Runtime() engine.Runtime                 { return db.runtime }
func (db *database) Files([]engine.Projection) []engine.File { return db.files }
func (db *database) Workers() int                            { return worker.DefaultSize() }

func (db *database) FilesArrived() bool { return false }

func (db *database) Traits() engine.Traits {
	return engine.Traits{LabelsComeWithData: true, Batched: true}
}

func (db *database) Close() error {
	db.Pool.Close()
	return nil
}

func (db *database) Warnings() (warnings []string) {
	for _, e := range db.Schema().Entities {
		if problem := db.entityProblem(e); problem != nil {
			warnings = append(warnings, problem.String())
		} else if err := db.identity[e].failure; err != nil {
			warnings = append(warnings, err.Error())
		}
		for _, v := range e.Variables {
			if hasOwnAlias(v) {
				warnings = append(warnings, v.FullName()+" has an alias equal to its name, which RedEngine is known to reject as ambiguous")
			}
		}
	}
	return append(warnings, db.Pool.Warnings()...)
}

func (db *database) Counts(_ context.Context, areas engine.Areas, e *schema.Entity) (counts []int64, _ error) {
	if problem := db.entityProblem(e); problem != nil {
		return nil, fault.New(problem.Kind, "%s", problem)
	}
	for _, span := range areas.Spans {
		for row := span.Lo; row < span.Hi; row++ {
			counts = append(counts, int64(db.Under(catalog.Area{Level: areas.Level, Row: row}, e).Len()))
		}
	}
	return counts, nil
}

// Undecodable finds nothing: the engine does the decoding.
func (db *database) Undecodable(context.Context, []engine.Projection) ([]engine.Problem, error) {
	return nil, nil
}

// Partition prefers the level above the scope, since every program has a fixed cost.
func (db *database) Partition(_ context.Context, scope, asked *schema.Entity) (*schema.Entity, error) {
	if err := db.identity[scope].failure; err != nil {
		return nil, err
	}
	records, levels := db.recordsIn(scope), db.SelectableAbove(scope)
	if len(records) == 0 {
		return cmp.Or(asked, db.Schema().Root()), nil // areas are read by code, at any level
	}
	levels = slices.DeleteFunc(levels, func(level *schema.Entity) bool {
		return !db.CanNumberWithin(level) || level != scope && db.identity[scope].onlyAtScope
	})
	if len(levels) == 0 {
		return nil, fault.New(fault.MissingCapability, "this RedEngine can select neither %s nor a level above it; try another build with `rxdb engine install`", scope.Name)
	}
	if asked == nil {
		if asked = levels[0]; asked == scope && len(levels) > 1 && !levels[1].IsRoot() && db.mostRecords(levels[1], records) <= largestPartition {
			asked = levels[1]
		}
	}
	// A level that cannot be used gives way to the nearest below it.
	for _, level := range slices.Backward(levels) {
		if asked.Contains(level) {
			return level, nil
		}
	}
	return levels[0], nil
}

// recordsIn lists the readable record entities of a scope, parents first.
func (db *database) recordsIn(scope *schema.Entity) []*schema.Entity {
	return slices.DeleteFunc(slices.Clone(db.Schema().Entities), func(e *schema.Entity) bool {
		return !e.IsRecord() || e.Scope() != scope || db.entityProblem(e) != nil
	})
}

// mostRecords is the size of the largest table that a partition at this level would need.
func (db *database) mostRecords(level *schema.Entity, entities []*schema.Entity) (most int) {
	for _, e := range entities {
		most = max(most, db.Under(db.Smallest(level, e, db.Rows(e)+1), e).Len())
	}
	return most
}

func (db *database) Explain(_ context.Context, request engine.Request) (engine.Explanation, error) {
	return stage.Explain(db.Catalog, request)
}

func (db *database) Fetch(ctx context.Context, request engine.Request) (engine.Records, error) {
	for _, table := range request.Tables {
		if err := db.identity[table.Entity.Scope()].failure; err != nil && table.Entity.IsRecord() {
			return nil, err
		}
		if problem := db.entityProblem(table.Entity); problem != nil {
			return nil, fault.New(problem.Kind, "%s", problem)
		}
		if err := refuseKeptCodes(table.Variables); err != nil {
			return nil, err
		}
	}
	workers := cmp.Or(request.Workers, db.Workers())
	db.Pool.Resize(workers)
	records, err := stage.Fetch(ctx, db.Catalog, request, workers)
	if err != nil {
		return nil, err
	}
	return records, nil
}

func refuseKeptCodes(variables []*schema.Variable) error {
	for _, v := range variables {
		if v.KeptCodes {
			return fault.New(fault.Usage, "`keep_codes` cannot apply to %s, because RedEngine does not reveal the stored special codes; use its state column", v.FullName())
		}
	}
	return nil
}
