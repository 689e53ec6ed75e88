package redengine

import (
	"cmp"
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/model/schema"
)

// largestPartition keeps a table of the default width within one program.
const largestPartition = runner.RowsPerProgram >> stage.DefaultWidth

// Partition implements engine.Database.
func (db *database) Partition(_ context.Context, scope, asked *schema.Entity) (*schema.Entity, error) {
	if err := db.identity[scope].failure; err != nil {
		return nil, err
	}
	records := db.recordsIn(scope)
	if len(records) == 0 {
		return cmp.Or(asked, db.Schema().Root()), nil // areas are read by code, at any level
	}
	levels := db.usableLevels(scope)
	if len(levels) == 0 {
		return nil, fault.New(fault.MissingCapability, "this RedEngine can select neither %s nor a level above it; "+
			"try another build with `rxdb engine install`", scope.Name)
	}
	if asked == nil {
		return db.preferredLevel(scope, levels, records), nil
	}
	// A level that cannot be used gives way to the nearest below it.
	for _, level := range slices.Backward(levels) {
		if asked.Contains(level) {
			return level, nil
		}
	}
	return levels[0], nil
}

// usableLevels lists those at which the engine can select and number a scope's records, lowest first.
func (db *database) usableLevels(scope *schema.Entity) (levels []*schema.Entity) {
	for _, level := range db.catalog.SelectableAbove(scope) {
		numbersAreRight := level == scope || !db.identity[scope].onlyAtScope
		if db.catalog.CanNumberWithin(level) && numbersAreRight {
			levels = append(levels, level)
		}
	}
	return levels
}

// preferredLevel is the level above the scope where its areas are small enough, since every program has a fixed cost.
func (db *database) preferredLevel(scope *schema.Entity, levels, records []*schema.Entity) *schema.Entity {
	if levels[0] != scope || len(levels) == 1 {
		return levels[0]
	}
	above := levels[1]
	if above.IsRoot() || db.mostRecords(above, records) > largestPartition {
		return scope
	}
	return above
}

// recordsIn lists the readable record entities of a scope, parents first.
func (db *database) recordsIn(scope *schema.Entity) (records []*schema.Entity) {
	for _, e := range db.Schema().Entities {
		if e.IsRecord() && e.Scope() == scope && db.entityProblem(e) == nil {
			records = append(records, e)
		}
	}
	return records
}

// mostRecords is the size of the largest table that a partition at this level would need.
func (db *database) mostRecords(level *schema.Entity, entities []*schema.Entity) (most int) {
	for _, e := range entities {
		largest := db.catalog.Smallest(level, e, db.Rows(e)+1) // none has so many, so it is the one with the most
		most = max(most, db.catalog.Under(largest, e).Len())
	}
	return most
}
