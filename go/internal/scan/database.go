package scan

import (
	"context"
	"slices"

	"rxdb/go/internal/column"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/table"
)

type databaseSource struct{ engine.Database }

// FromDatabase scans an open database.
func FromDatabase(db engine.Database) Source { return databaseSource{db} }

func (db databaseSource) Layout(e *schema.Entity) *table.Layout {
	return table.NewLayout(e, e.Variables)
}

func (db databaseSource) Scan(ctx context.Context, request Request) (*Scan, error) {
	selection, err := plan.Select(db.Schema(), request.Selection, plan.InTree(db))
	if err == nil {
		err = selection.MustReach(request.Entity)
	}
	if err != nil {
		return nil, err
	}
	fetches, rows, err := plan.ForReading(ctx, db, selection, tablesOf(request), request.Limit)
	if err != nil {
		return nil, err
	}
	s := &Scan{Rows: limited(rows, request.Limit)}
	s.each = func(ctx context.Context, visit func(segment) error) error {
		return db.eachFetch(ctx, fetches, false, func(fetch engine.Request, records engine.Records) error {
			batches, err := table.Batches(records, fetch.Areas, request.Entity, request.Columns)
			if err != nil {
				return err
			}
			return visit(segment{batches, func(r *readers, _ int, rows engine.Span) Batch {
				r.database.Reset(records, request.Entity, rows)
				return &r.database
			}})
		})
	}
	if db.Runtime().Engine != engine.Native {
		s.Learn = func(ctx context.Context, occurs func(*schema.Variable, *column.Values)) (map[*schema.Variable]*schema.Variable, error) {
			return db.learn(ctx, fetches, occurs)
		}
	}
	return s, nil
}

// tablesOf lists the entity, its record ancestors and the other ancestors whose variables are wanted.
func tablesOf(request Request) (tables []engine.Table) {
	for _, e := range request.Entity.Path() {
		t := engine.Table{Entity: e}
		for _, v := range e.Variables {
			if slices.ContainsFunc(request.Columns, func(c table.Column) bool { return c.Variable == v }) {
				t.Variables = append(t.Variables, v)
			}
		}
		if e == request.Entity || e.IsRecord() || len(t.Variables) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func (db databaseSource) eachFetch(ctx context.Context, fetches []engine.Request, countOnly bool, visit func(engine.Request, engine.Records) error) error {
	one := func(fetch engine.Request) error {
		fetch.CountOnly = countOnly
		records, err := db.Fetch(ctx, fetch)
		if err != nil {
			return err
		}
		defer records.Close()
		return visit(fetch, records)
	}
	err := engine.Unchanged(db)
	for i := 0; i < len(fetches) && err == nil; i++ {
		err = one(fetches[i])
	}
	if err == nil {
		err = engine.Unchanged(db)
	}
	return err
}

func (db databaseSource) learn(ctx context.Context, fetches []engine.Request, occurs func(*schema.Variable, *column.Values)) (map[*schema.Variable]*schema.Variable, error) {
	learned := map[*schema.Variable]*schema.Variable{}
	return learned, db.eachFetch(ctx, fetches, true, func(fetch engine.Request, records engine.Records) error {
		for _, t := range fetch.Tables {
			for _, v := range t.Variables {
				if err := records.Count(ctx, v, func(values *column.Values, _ []int64) { occurs(v, values) }); err != nil {
					return err
				}
				if learned[v] == nil {
					learned[v] = new(*v)
				}
				learned[v].Merge(records.Coding(v))
			}
		}
		return nil
	})
}

type databaseBatch struct{ table.Batch }

func (b *databaseBatch) Column(c table.Column, _ bool, into *column.Vector) error {
	return b.Batch.Column(c, into)
}
