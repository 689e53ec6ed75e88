package stage

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// CheckNumbers confirms, in one area, that the engine's own NUMBER agrees with the sequence
// and position that rxdb derives from parent links. entities are the records of one scope, parents first.
func CheckNumbers(ctx context.Context, c *catalog.Catalog, area catalog.Area, entities []*schema.Entity) error {
	request := engine.Request{Areas: area.Areas()}
	links := job{area: area, values: true}
	for _, e := range entities {
		table := engine.Projection{Entity: e}
		request.Tables = append(request.Tables, table)
		links.tables = append(links.tables, piece{Projection: table})
	}
	r, err := newRecords(ctx, c, request)
	if err != nil {
		return err
	}
	defer r.Close()
	a := r.newAttempt(links, c.Runner.Ladder.Style())
	if err := a.run(ctx); err != nil {
		return c.Diagnose(ctx, area, a.miscounted, err)
	}
	if err := r.finishLinks(); err != nil {
		return err
	}
	var tasks []runner.Task
	for _, e := range entities {
		for _, group := range slices.Compact([]*schema.Entity{e.Parent, e.Scope()}) {
			if r.Rows(e) > 0 && group != area.Level {
				tasks = append(tasks, a.numbersTask(e, group))
			}
		}
	}
	return c.Runner.Run(ctx, c.Select(area), tasks...)
}

// numbersTask compares NUMBER <group> with each record's place among the rows that the links give its group.
func (a *attempt) numbersTask(e, group *schema.Entity) runner.Task {
	return runner.Task{
		Tabulation: spc.Freq(spc.Number(e, a.area.Level), spc.Number(e, group)),
		Subject:    "the numbers of " + e.Name,
		Rows:       3 * int64(a.Rows(e)),
		Use: func(cells *freq.Cells) error {
			byID, err := cells.ByID(a.Rows(e))
			if err != nil {
				return err
			}
			groups, err := engine.Down(a, a.area.Level, a.area.Span(), group)
			if err != nil {
				return err
			}
			firsts, err := engine.FirstRows(a, group, groups, e)
			if err != nil {
				return err
			}
			if !restartAt(firsts, &cells.Dimensions[1], a.inRowOrder(e, byID)) {
				return fault.New(fault.Identity, "RedEngine's NUMBER %s disagrees with its own parent links, "+
					"so keys cannot be trusted; %s", group.Name, a.catalog.Advice)
			}
			return nil
		},
	}
}

// restartAt reports whether the records' numbers count up from 1 at each group's first row.
func restartAt(firsts []uint32, numbers *column.Values, cellOf []uint32) bool {
	for group, first := range firsts[:len(firsts)-1] {
		for row := first; row < firsts[group+1]; row++ {
			cell := int(cellOf[row-firsts[0]])
			if numbers.State(cell) != column.Valid || numbers.Ints[cell] != int64(row-first+1) {
				return false
			}
		}
	}
	return true
}
