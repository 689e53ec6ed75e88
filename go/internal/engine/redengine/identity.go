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
		found, err := db.probeIdentity(ctx, scope, records)
		if err != nil {
			return err
		}
		db.identity[scope] = found
	}
	return nil
}

// probeIdentity tries an area above the scope and, if that cannot be done or fails, one of the scope itself.
func (db *database) probeIdentity(
	ctx context.Context, scope *schema.Entity, records []*schema.Entity,
) (found identity, _ error) {
	above, canProbeAbove := db.areaOfSeveral(scope, records)
	if canProbeAbove {
		found.failure = db.compareNumbers(ctx, above, records)
		passed, err := runner.Passed(found.failure)
		if err != nil {
			return found, err
		}
		found.onlyAtScope = !passed
		restartedSoFar, probed := db.catalog.Capabilities[numberRestarts]
		db.catalog.Capabilities[numberRestarts] = passed && (restartedSoFar || !probed)
	}
	unproven := !canProbeAbove || found.onlyAtScope
	if unproven && db.catalog.Selectable(scope) {
		area := db.catalog.Smallest(scope, records[len(records)-1], enoughRecords)
		found.failure = db.compareNumbers(ctx, area, records)
	}
	if found.failure != nil && !runner.Refused(found.failure) {
		return found, found.failure
	}
	return found, nil
}

// enoughRecords makes a probe tell something, and keeps it quick.
const enoughRecords = 100

// areaOfSeveral finds a small area above the scope, in which numbering has to restart.
func (db *database) areaOfSeveral(scope *schema.Entity, records []*schema.Entity) (best catalog.Area, found bool) {
	if scope.IsRoot() {
		return best, false
	}
	level := db.catalog.SelectableAbove(scope.Parent)[0]
	deepest := records[len(records)-1]
	fewest := largestPartition
	for row := range db.Rows(level) {
		area := catalog.Area{Level: level, Row: row}
		size := db.catalog.Under(area, deepest).Len()
		if size <= fewest && db.inhabitedScopes(area, deepest) > 1 {
			best = area
			fewest = size
			found = true
		}
	}
	return best, found && db.catalog.CanNumberWithin(level)
}

// inhabitedScopes counts the areas of e's scope, within a larger one, that have any records of e.
func (db *database) inhabitedScopes(within catalog.Area, e *schema.Entity) (inhabited int) {
	scope := e.Scope()
	rows := db.catalog.Under(within, scope)
	for row := rows.Lo; row < rows.Hi; row++ {
		if db.catalog.Under(catalog.Area{Level: scope, Row: row}, e).Len() > 0 {
			inhabited++
		}
	}
	return inhabited
}

func (db *database) compareNumbers(ctx context.Context, area catalog.Area, entities []*schema.Entity) error {
	request := engine.Request{Areas: area.Areas()}
	for _, e := range entities {
		request.Tables = append(request.Tables, engine.Projection{Entity: e})
	}
	links, err := stage.Fetch(ctx, db.catalog, request, 1)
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
			if db.catalog.Under(area, e).Len() > 0 && group != area.Level {
				tasks = append(tasks, db.numbersTask(links, area, e, group))
			}
		}
	}
	return db.catalog.Runner.Run(ctx, db.catalog.Select(area), tasks...)
}

// numbersTask compares NUMBER <group> with each record's place among the rows that the links give its group.
func (db *database) numbersTask(links engine.Tree, area catalog.Area, e, group *schema.Entity) runner.Task {
	records := db.catalog.Under(area, e).Len()
	return runner.Task{
		Tabulation: spc.Freq(spc.Number(e, area.Level), spc.Number(e, group)),
		Subject:    "the numbers of " + e.Name,
		Rows:       3 * int64(records),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(records)
			if err != nil {
				return err
			}
			groups, err := engine.Down(links, area.Level, area.Span(), group)
			if err != nil {
				return err
			}
			firsts, err := engine.FirstRows(links, group, groups, e)
			if err != nil {
				return err
			}
			if !restartAt(firsts, &cells.Dimensions[1], cellOf) {
				return fault.New(fault.Identity, "RedEngine's NUMBER %s disagrees with its own parent links, "+
					"so keys cannot be trusted; try another build with `rxdb engine install`", group.Name)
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
