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
	levels []string
	// entity is the one with the most rows, and area is where it is read.
	entity      *schema.Entity
	area        engine.Areas
	summary     string
	unavailable []string
}

// chooseTrial goes by a copy of the schema that has every entity's rows.
func chooseTrial(ctx context.Context, db engine.Database, counted *schema.Schema) (*trial, error) {
	byRows := func(a, b *schema.Entity) int { return engine.CountedRows(a) - engine.CountedRows(b) }
	fullest := slices.MaxFunc(counted.Entities, byRows)
	records := int64(engine.CountedRows(fullest))
	largest := db.Schema().Named(fullest.Name)
	t := &trial{
		request: plan.Request{SkipUnavailable: true},
		levels:  []string{""},
		entity:  largest,
		area:    engine.Areas{Level: db.Schema().Root(), Spans: []column.Span{{Hi: 1}}},
	}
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
	var err error
	if t.request.Variables, t.unavailable, err = variablesFor(ctx, db, t.request, records); err != nil {
		return nil, err
	}
	const format = "%s, %s rows of %s, %d variables"
	t.summary = fmt.Sprintf(format, where, roughly(records), largest.Name, len(t.request.Variables))
	return t, nil
}

// variablesFor lists those to read in an area of so many records, and describes those that cannot be read.
func variablesFor(
	ctx context.Context, db engine.Database, request plan.Request, records int64,
) (variables, unavailable []string, _ error) {
	planned, err := plan.New(ctx, db, request)
	if err != nil {
		return nil, nil, err
	}
	variables = []string{}
	for _, table := range planned.Tables {
		if records > manyRecords {
			table.Variables = table.Variables[:min(len(table.Variables), fewVariables)]
		}
		variables = append(variables, schema.FullNames(table.Variables)...)
	}
	for _, problem := range planned.Skipped {
		unavailable = append(unavailable, "unavailable: "+problem.String())
	}
	return variables, unavailable, nil
}

// chooseLevels asks for the level above the scope and for the scope, and returns the higher that the engine grants.
func (t *trial) chooseLevels(
	ctx context.Context, db engine.Database, scope *schema.Entity,
) (highest *schema.Entity, err error) {
	t.levels = nil
	all := engine.Areas{Level: scope, Spans: []column.Span{{Hi: db.Rows(scope)}}}
	wanted := engine.Request{Areas: all, Tables: engine.Everything(db.Schema())}
	for _, asked := range []*schema.Entity{scope, scope.Parent} {
		if !asked.IsRoot() {
			if highest, err = db.Partition(ctx, wanted, asked); err != nil {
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
	counts, err := db.Counts(ctx, all, e)
	if err != nil {
		return 0, err
	}
	distance := func(count int64) int64 { return max(count-idealRecords, idealRecords-count) }
	best := slices.MinFunc(slices.DeleteFunc(slices.Clone(counts), func(count int64) bool { return count == 0 }),
		func(a, b int64) int { return int(distance(a) - distance(b)) })
	row := slices.Index(counts, best)
	t.area = engine.Areas{Level: level, Spans: []column.Span{{Lo: row, Hi: row + 1}}}
	codes, err := engine.Codes(db, level, t.area.Spans[0])
	if err == nil {
		t.request.Selection = []selection.Area{{Entity: level.Name, Code: codes.Format(0)}}
	}
	return best, err
}
