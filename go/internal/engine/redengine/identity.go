package redengine

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/model/schema"
)

// qualifyIdentity checks the engine's numbers in a small area of each scope.
// A failure stops the extraction of that scope's records, but not inspection.
func (db *database) qualifyIdentity(ctx context.Context) error {
	capabilities := db.catalog.Capabilities
	for _, scope := range db.Schema().Entities {
		records := db.recordsIn(scope)
		if len(records) == 0 {
			continue
		}
		err := db.probeIdentity(ctx, scope, records)
		switch {
		case err == nil:
			capabilities[engine.Number] = true
		case runner.Rejected(err) && !capabilities[engine.Number] && !capabilities[engine.InheritedDefine]:
			return db.catalog.Missing(engine.Number, err)
		case runner.Rejected(err), fault.KindOf(err) == fault.Identity:
			db.badNumbers[scope.Name] = engine.Problem{Reason: err.Error(), Kind: fault.KindOf(err)}
		default:
			return err
		}
	}
	return nil
}

// probeIdentity tries an area above the scope and, if there is none or it fails, one of the scope itself.
func (db *database) probeIdentity(ctx context.Context, scope *schema.Entity, records []*schema.Entity) error {
	c := db.catalog
	var fullest *schema.Entity
	var home catalog.Area
	for _, e := range records { // the last that has records
		area, found, err := c.Home(ctx, e)
		if err != nil {
			return err
		}
		if found {
			fullest = e
			home = area
		}
	}
	if fullest == nil {
		return nil
	}
	above, found, err := db.areaOfSeveral(ctx, scope, fullest)
	if err != nil {
		return err
	}
	if !found || home.Level != scope {
		return stage.CheckNumbers(ctx, c, home, records)
	}
	ladder := c.Runner.Ladder
	err = ladder.Try(ladder.Style(), fallback.Steps(fallback.AtScope), func(style fallback.Style) error {
		if style.AtScope {
			return stage.CheckNumbers(ctx, c, home, records)
		}
		return stage.CheckNumbers(ctx, c, above, records)
	})
	c.Capabilities[numberRestarts] = err == nil && !ladder.Style().AtScope
	return err
}

// areaOfSeveral finds a small area above the scope, in which numbering has to restart.
func (db *database) areaOfSeveral(
	ctx context.Context, scope, e *schema.Entity,
) (_ catalog.Area, found bool, _ error) {
	for area, err := range db.catalog.Surroundings(ctx, e) {
		if err != nil || area.Level == scope || area.Level != db.catalog.SelectableAbove(scope.Parent)[0] {
			return area, false, err
		}
		if len(db.catalog.Inhabited(area, e)) > 1 && db.catalog.Records(area, e) <= largestPartition {
			return area, true, nil
		}
	}
	return catalog.Area{}, false, nil
}

// numbersFailure is why a scope's records cannot be given keys, or nil.
func (db *database) numbersFailure(scope *schema.Entity) error {
	problem, failed := db.badNumbers[scope.Name]
	if !failed {
		return nil
	}
	return fault.New(problem.Kind, "%s", problem.Reason)
}
