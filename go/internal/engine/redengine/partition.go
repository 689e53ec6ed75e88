package redengine

import (
	"cmp"
	"context"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/model/schema"
)

// largestPartition keeps a table of the default width within one program.
const largestPartition = runner.RowsPerProgram >> stage.DefaultWidth

// Partition implements engine.Database.
func (db *database) Partition(
	ctx context.Context, wanted engine.Request, asked *schema.Entity,
) (*schema.Entity, error) {
	scope := wanted.Areas.Level
	isWanted := func(e *schema.Entity) bool {
		return slices.ContainsFunc(wanted.Tables, func(t engine.Projection) bool { return t.Entity == e })
	}
	records := slices.DeleteFunc(db.recordsIn(scope), func(e *schema.Entity) bool { return !isWanted(e) })
	if len(records) == 0 {
		return cmp.Or(asked, db.Schema().Root()), nil // areas are read by code, at any level
	}
	if err := db.numbersFailure(scope); err != nil {
		return nil, err
	}
	levels := db.usableLevels(scope)
	if asked == nil {
		return db.preferredLevel(ctx, wanted.Areas, levels, records)
	}
	// A level that cannot be used gives way to the nearest below it.
	for _, level := range slices.Backward(levels) {
		if asked.Contains(level) {
			return level, nil
		}
	}
	return levels[0], nil
}

// usableLevels lists those at which to select a scope's records, lowest first. The root is one only for want of others.
func (db *database) usableLevels(scope *schema.Entity) []*schema.Entity {
	levels := db.catalog.SelectableAbove(scope)
	if len(levels) == 1 || db.catalog.Runner.Ladder.Style().AtScope {
		return levels[:1]
	}
	return levels[:len(levels)-1]
}

// preferredLevel is the level above the scope where its areas are small enough, since every program has a fixed cost.
func (db *database) preferredLevel(
	ctx context.Context, wanted engine.Areas, levels, records []*schema.Entity,
) (*schema.Entity, error) {
	scope := wanted.Level
	if levels[0] != scope || len(levels) == 1 {
		return levels[0], nil
	}
	defer db.remember()
	above := levels[1]
	for _, e := range records {
		if err := db.catalog.Count(ctx, wanted, e); err != nil {
			return nil, err
		}
		sizes := map[catalog.Area]int{}
		for _, area := range catalog.Each(scope, wanted.Spans...) {
			holder := db.catalog.Above(area, above)
			sizes[holder] += db.catalog.Records(area, e)
			if sizes[holder] > largestPartition {
				return scope, nil
			}
		}
	}
	return above, nil
}

// recordsIn lists the readable record entities of a scope, parents first.
func (db *database) recordsIn(scope *schema.Entity) (records []*schema.Entity) {
	for _, e := range db.Schema().Entities {
		if e.IsRecord() && e.Scope() == scope && db.catalog.Problem(e) == nil {
			records = append(records, e)
		}
	}
	return records
}
