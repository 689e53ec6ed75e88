package qualify

import (
	"context"
	"fmt"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/plan"
)

const (
	// idealRecords is enough for timings to mean something, and takes seconds.
	idealRecords = 5_000
	// In an area of more than manyRecords, only fewVariables of each entity are read.
	manyRecords, fewVariables = 50_000, 6
)

// trial is the small extraction that is repeated.
type trial struct {
	request plan.Request
	// levels are the one or two partition levels to compare, the higher first. "" is the default.
	levels      []string
	summary     string
	unavailable []string
}

func chooseTrial(ctx context.Context, db engine.Database) (*trial, error) {
	largest := slices.MaxFunc(db.Schema().Entities, func(a, b *schema.Entity) int { return db.Rows(a) - db.Rows(b) })
	t := &trial{request: plan.Request{SkipUnavailable: true}, levels: []string{""}}
	records := int64(db.Rows(largest))
	where := "the whole database"
	if scope := largest.Scope(); !scope.IsRoot() {
		level, err := t.chooseLevels(ctx, db, scope)
		if err == nil && !level.IsRoot() {
			where = "one " + level.Name
			records, err = t.chooseArea(ctx, db, level, largest)
		}
		if err != nil {
			return nil, err
		}
	}
	planned, err := plan.New(ctx, db, t.request)
	if err != nil {
		return nil, err
	}
	t.request.Variables = []string{}
	for _, table := range planned.Tables {
		if records > manyRecords {
			table.Variables = table.Variables[:min(len(table.Variables), fewVariables)]
		}
		t.request.Variables = append(t.request.Variables, schema.FullNames(table.Variables)...)
	}
	for _, problem := range planned.Skipped {
		t.unavailable = append(t.unavailable, "unavailable: "+problem.String())
	}
	t.summary = fmt.Sprintf("%s, %d rows of %s, %d variables", where, records, largest.Name, len(t.request.Variables))
	return t, nil
}

// chooseLevels asks for the level above the scope and for the scope, and returns the higher that the engine grants.
func (t *trial) chooseLevels(
	ctx context.Context, db engine.Database, scope *schema.Entity,
) (highest *schema.Entity, err error) {
	t.levels = nil
	for _, asked := range []*schema.Entity{scope, scope.Parent} {
		if !asked.IsRoot() {
			if highest, err = db.Partition(ctx, scope, asked); err != nil {
				return nil, err
			}
			t.levels = slices.Insert(t.levels, 0, asked.Name)
			if !highest.IsRoot() {
				t.levels[0] = highest.Name
			}
		}
	}
	return highest, nil
}

// chooseArea selects the area whose size is nearest the ideal, and returns that size.
func (t *trial) chooseArea(ctx context.Context, db engine.Database, level, e *schema.Entity) (int64, error) {
	all := engine.Areas{Level: level, Spans: []column.Span{{Hi: db.Rows(level)}}}
	counts, err := engine.RowsPerArea(db, all, e.Scope())
	if e.IsRecord() {
		counts, err = db.Counts(ctx, all, e)
	}
	if err != nil {
		return 0, err
	}
	distance := func(count int64) int64 { return max(count-idealRecords, idealRecords-count) }
	best := slices.MinFunc(slices.DeleteFunc(slices.Clone(counts), func(count int64) bool { return count == 0 }),
		func(a, b int64) int { return int(distance(a) - distance(b)) })
	row := slices.Index(counts, best)
	codes, err := engine.Codes(db, level, column.Span{Lo: row, Hi: row + 1})
	if err == nil {
		t.request.Selection = []selection.Area{{Entity: level.Name, Code: codes.Format(0)}}
	}
	return best, err
}
