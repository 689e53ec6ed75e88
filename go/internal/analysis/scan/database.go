package scan

import (
	"context"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/plan"
)

type databaseSource struct{ engine.Database }

// FromDatabase scans an open database.
func FromDatabase(db engine.Database) Source { return databaseSource{db} }

func (db databaseSource) Layout(e *schema.Entity) *layout.Layout {
	return layout.NewLayout(e, e.Variables)
}

func (db databaseSource) Scan(ctx context.Context, request Request) (*Scan, error) {
	selected, err := selection.Select(db.Schema(), request.Selection, selection.InTree(db))
	if err != nil {
		return nil, err
	}
	if err := selected.MustReach(request.Entity); err != nil {
		return nil, err
	}
	fetches, rows, err := plan.ForReading(ctx, db, selected, tablesOf(request), request.Limit)
	if err != nil {
		return nil, err
	}
	s := newScan(rows, request.Limit)
	s.each = func(ctx context.Context, visit func(segment) error) error {
		return db.eachFetch(ctx, fetches, false, func(fetch engine.Request, records engine.Records) error {
			batches, err := keys.Batches(records, fetch.Areas, request.Entity, layout.BatchRows(request.Columns))
			if err != nil {
				return err
			}
			open := func(r *readers, _ int, rows []column.Span) storedBatch {
				r.database.Reset(records, request.Entity, rows...)
				return &r.database
			}
			return visit(segment{batches: batches, open: open})
		})
	}
	// Unless codes are read as declared, a label can make one null.
	needsLabels := request.Labels || !db.Schema().Reading.AsDeclared
	if needsLabels && db.Traits().LabelsComeWithData {
		err = db.learn(ctx, s, fetches)
	}
	return s, err
}

// tablesOf lists the entity, its record ancestors and the other ancestors whose variables are wanted.
func tablesOf(request Request) (tables []engine.Projection) {
	for _, e := range request.Entity.Path() {
		t := engine.Projection{Entity: e}
		for _, v := range e.Variables {
			holdsIt := func(c layout.Column) bool { return c.Variable == v }
			if slices.ContainsFunc(request.Columns, holdsIt) {
				t.Variables = append(t.Variables, v)
			}
		}
		if e == request.Entity || e.IsRecord() || len(t.Variables) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

// eachFetch fails if the database changes before the last visit ends.
func (db databaseSource) eachFetch(
	ctx context.Context, fetches []engine.Request, countOnly bool, visit func(engine.Request, engine.Records) error,
) error {
	one := func(fetch engine.Request) error {
		fetch.CountOnly = countOnly
		records, err := db.Fetch(ctx, fetch)
		if err != nil {
			return err
		}
		defer records.Close()
		return visit(fetch, records)
	}
	if err := engine.Unchanged(db); err != nil {
		return err
	}
	for _, fetch := range fetches {
		if err := one(fetch); err != nil {
			return err
		}
	}
	return engine.Unchanged(db)
}

// LabelsComeWithData reports whether a source's variables get their labels only from a Scan.
func LabelsComeWithData(source Source) bool {
	db, isDatabase := Stored(source).(databaseSource)
	return isDatabase && db.Traits().LabelsComeWithData
}

// learn asks an engine that reveals labels only with the data.
func (db databaseSource) learn(ctx context.Context, s *Scan, fetches []engine.Request) error {
	s.learned = map[string]*schema.Variable{}
	s.Occurring = map[string]*column.Dictionary{}
	if len(fetches) == 0 || len(engine.Variables(fetches[0].Tables)) == 0 {
		return nil
	}
	for _, v := range engine.Variables(fetches[0].Tables) {
		s.learned[v.FullName()] = new(*v)
		s.Occurring[v.FullName()] = &column.Dictionary{}
	}
	return db.eachFetch(ctx, fetches, true, func(_ engine.Request, records engine.Records) error {
		for _, v := range engine.Variables(fetches[0].Tables) {
			s.learned[v.FullName()].Learn(records.Coding(v))
			note := func(tally engine.Tally) { s.Occurring[v.FullName()].AddAll(tally.Values) }
			if err := records.Count(ctx, v, note); err != nil {
				return err
			}
		}
		return nil
	})
}

type databaseBatch struct{ keys.Batch }

func (b *databaseBatch) Column(c layout.Column, _ bool, into *column.Vector) error {
	return b.Batch.Column(c, into)
}
