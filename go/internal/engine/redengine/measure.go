package redengine

import (
	"context"
	"slices"
	"time"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// Measure times the engine on the records of e in one area. The planner goes by the result from then on.
func Measure(ctx context.Context, opened engine.Database, areas engine.Areas, e *schema.Entity) (runner.Costs, error) {
	db := opened.(*database)
	c := db.catalog
	area := catalog.Area{Level: areas.Level, Row: areas.Spans[0].Lo}
	ignore := func(*freq.Cells) error { return nil }
	task := func(terms ...spc.Term) runner.Task {
		return runner.Task{Tabulation: spc.Freq(terms...), Subject: "a timed table of " + e.Name, Use: ignore}
	}
	small := task(spc.Constant(e, 1))
	large := task(spc.Number(e, area.Level), spc.Constant(e, 1), spc.Constant(e, 2))
	const manyTables = 9
	tables := min(manyTables, c.Runner.Ladder.Style().MaxTables)

	var seconds [3]float64
	for i, program := range [][]runner.Task{{small}, slices.Repeat([]runner.Task{small}, tables), {large}} {
		var err error
		seconds[i], err = medianSeconds(func() error { return c.Runner.Run(ctx, c.Select(area), program...) })
		if err != nil {
			return runner.Costs{}, err
		}
	}
	rows := 4 * (c.Records(area, e) + 1) // each constant doubles them with its total
	costs := runner.Costs{Row: max(0, seconds[2]-seconds[0]) / float64(rows)}
	if tables > 1 {
		costs.Table = max(0, seconds[1]-seconds[0]) / float64(tables-1)
	}
	costs.Program = max(0, seconds[0]-costs.Table)
	c.Runner.SetMeasured(&costs)
	db.remember()
	return costs, nil
}

func medianSeconds(work func() error) (float64, error) {
	var seconds [3]float64
	for i := range seconds {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		seconds[i] = time.Since(began).Seconds()
	}
	slices.Sort(seconds[:])
	return seconds[1], nil
}
