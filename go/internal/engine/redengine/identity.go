package redengine

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// identity is what the probes found about the record numbers of one scope.
type identity struct {
	// onlyAtScope says that the engine's numbers are right only when the scope itself is selected.
	onlyAtScope bool
	// failure stops extraction, but not inspection.
	failure error
}

// qualifyIdentity confirms, on a small area, that the engine's own NUMBER agrees with
// the sequence and position that rxdb derives from parent links.
func (db *database) qualifyIdentity(ctx context.Context) error {
	db.identity = map[*schema.Entity]identity{}
	for _, scope := range db.Schema().Entities {
		records := db.recordsIn(scope)
		if len(records) == 0 {
			continue
		}
		var found identity
		above, canProbeAbove := db.areaOfSeveral(scope, records)
		if canProbeAbove {
			found.failure = db.compareNumbers(ctx, above, records)
			passed, err := runner.Passed(found.failure)
			if err != nil {
				return err
			}
			found.onlyAtScope = !passed
			if restarts, probed := db.Capabilities[numberRestarts]; restarts || !probed {
				db.Capabilities[numberRestarts] = !found.onlyAtScope
			}
		}
		if (!canProbeAbove || found.onlyAtScope) && db.Selectable(scope) {
			found.failure = db.compareNumbers(ctx, db.Smallest(scope, records[len(records)-1], enoughRecords), records)
		}
		if found.failure != nil && !runner.Refused(found.failure) {
			return found.failure
		}
		db.identity[scope] = found
	}
	return nil
}

// enoughRecords makes a probe tell something, and keeps it quick.
const enoughRecords = 100

// areaOfSeveral finds a small area above the scope, in which numbering has to restart.
func (db *database) areaOfSeveral(scope *schema.Entity, records []*schema.Entity) (best catalog.Area, found bool) {
	if scope.IsRoot() {
		return best, false
	}
	level, deepest, fewest := db.SelectableAbove(scope.Parent)[0], records[len(records)-1], largestPartition
	for row := range db.Rows(level) {
		area, inhabited := catalog.Area{Level: level, Row: row}, 0
		scopes := db.Under(area, scope)
		for row := scopes.Lo; row < scopes.Hi; row++ {
			inhabited += min(1, db.Under(catalog.Area{Level: scope, Row: row}, deepest).Len())
		}
		if size := db.Under(area, deepest).Len(); inhabited > 1 && size <= fewest {
			best, fewest, found = area, size, true
		}
	}
	return best, found && db.CanNumberWithin(level)
}

func (db *database) compareNumbers(ctx context.Context, area catalog.Area, entities []*schema.Entity) error {
	request := engine.Request{Areas: area.Areas()}
	for _, e := range entities {
		request.Tables = append(request.Tables, engine.Projection{Entity: e})
	}
	links, err := stage.Fetch(ctx, db.Catalog, request, 1)
	if err != nil {
		return err
	}
	defer links.Close()
	var tasks []runner.Task
	for _, e := range entities {
		within := []*schema.Entity{e.Parent}
		if e.Parent.IsRecord() {
			within = append(within, e.Scope())
		}
		for _, group := range within {
			if db.Under(area, e).Len() > 0 && group != area.Level {
				tasks = append(tasks, db.numbersTask(links, area, e, group))
			}
		}
	}
	return db.Run(ctx, db.Select(area), tasks...)
}

// numbersTask compares NUMBER <group> with each record's place among the rows that the links give its group.
func (db *database) numbersTask(links engine.Tree, area catalog.Area, e, group *schema.Entity) runner.Task {
	records := db.Under(area, e).Len()
	return runner.Task{
		Table: spc.Freq(spc.Number(e, area.Level), spc.Number(e, group)), Subject: "the numbers of " + e.Name, Rows: 3 * int64(records),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(records)
			if err != nil {
				return err
			}
			groups, err := engine.Down(links, area.Level, area.Areas().Spans[0], group)
			if err != nil {
				return err
			}
			firsts, err := engine.FirstRows(links, group, groups, e)
			for i := 1; i < len(firsts); i++ {
				for row := firsts[i-1]; row < firsts[i]; row++ {
					cell := int(cellOf[row-firsts[0]])
					if numbers := &cells.Dimensions[1]; numbers.State(cell) != column.Valid || numbers.Ints[cell] != int64(row-firsts[i-1]+1) {
						return fault.New(fault.Identity, "RedEngine's NUMBER %s disagrees with its own parent links, so keys cannot be trusted; "+
							"try another build with `rxdb engine install`", group.Name)
					}
				}
			}
			return err
		},
	}
}
