package plan

import (
	"context"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
)

// ForReading plans the fetches that give the selected rows of an entity, the last of the tables.
// The others are its ancestors. It returns the number of rows too, and stops once they reach a limit other than 0.
func ForReading(
	ctx context.Context, db engine.Database, selected selection.Selection, tables []engine.Projection, limit int64,
) (requests []engine.Request, rows int64, err error) {
	last := len(tables) - 1
	e := tables[last].Entity
	level, ranged, err := partitionLevel(ctx, db, tables, selected, e, nil)
	if err != nil {
		return nil, 0, err
	}
	if ranged {
		level = db.Schema().Root() // nothing is held in memory, so one fetch can be of any size
	}
	areas, err := selected.Cover(db, e, level)
	if err != nil || len(areas.Spans) == 0 {
		return nil, 0, err
	}
	if err := mustBeReadable(ctx, db, tables); err != nil {
		return nil, 0, err
	}
	g := &group{areas: areas, ranged: ranged, fromTree: ranged, tables: tables}
	parts, err := g.split(ctx, db, min(limit, selectedPartRows))
	for _, part := range parts {
		if limit > 0 && rows >= limit {
			break
		}
		requests = append(requests, engine.Request{Areas: part.Areas, Tables: tables})
		rows += part.Rows(last)
	}
	return requests, rows, err
}

func mustBeReadable(ctx context.Context, db engine.Database, tables []engine.Projection) error {
	problems, err := db.Unavailable(ctx, tables)
	if err != nil || len(problems) == 0 {
		return err
	}
	if slices.ContainsFunc(problems, func(p engine.Problem) bool { return p.Variable == "" }) {
		return unreadable(problems, "Check that the database is whole, and that all its files are of one release.")
	}
	return unreadable(problems, "To go on without these, open the database with `skip_unavailable=True` "+
		"and do not name them.")
}
