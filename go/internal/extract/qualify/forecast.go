package qualify

import (
	"context"
	"fmt"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/plan"
)

// forecast measures the engine, tries the largest partition and projects the time for the whole database.
func (q *qualifier) forecast(ctx context.Context, db engine.Database, t *trial) {
	err := q.step("measure the costs", func() (string, error) {
		costs, err := redengine.Measure(ctx, db, t.area, t.entity)
		if err != nil {
			return "", err
		}
		q.Costs = &costs
		const format = "a program %.3f s, a table %.4f s, a million rows %.2f s"
		return fmt.Sprintf(format, costs.Program, costs.Table, costs.Row*1e6), nil
	})
	if err == nil {
		err = q.step("the largest partition", func() (string, error) { return q.tryLargest(ctx, db) })
	}
	if err == nil {
		_ = q.step("plan the whole database", func() (string, error) { return q.project(ctx, db) })
	}
}

func (q *qualifier) tryLargest(ctx context.Context, db engine.Database) (string, error) {
	request := extract.Request{Request: plan.Request{SkipUnavailable: true}, Workers: 1, ValidationLevel: "counts"}
	whole, err := plan.New(ctx, db, request.Request)
	if err != nil {
		return "", err
	}
	most := int64(-1)
	var level *schema.Entity
	for _, part := range whole.Parts {
		hasRecords := slices.ContainsFunc(part.Tables, func(t engine.Projection) bool { return t.Entity.IsRecord() })
		for _, partition := range part.Partitions {
			if rows := slices.Max(partition.Rows); hasRecords && rows > most {
				most = rows
				level = part.Areas.Level
				request.Selection = []selection.Area{{Entity: level.Name, Code: partition.Code}}
			}
		}
	}
	if level == nil || level.IsRoot() {
		return "it is the whole database, which has been read", nil
	}
	if request.Variables, _, err = variablesFor(ctx, db, request.Request, most); err != nil {
		return "", err
	}
	_, err = q.extractQuietly(ctx, db, request)
	return fmt.Sprintf("one %s, %s rows", level.Name, roughly(most)), err
}

func (q *qualifier) project(ctx context.Context, db engine.Database) (string, error) {
	described, err := plan.Describe(ctx, db, plan.Request{SkipUnavailable: true})
	if err != nil {
		return "", err
	}
	q.Projection = &Projection{
		Programs: described.Programs,
		FreqRows: described.FreqRows,
		Workers:  db.Workers(),
		Seconds:  described.EngineSeconds / float64(db.Workers()),
	}
	return fmt.Sprintf("%d programs, %d FREQ rows", described.Programs, described.FreqRows), nil
}
