package validate

import (
	"context"

	"rxdb/go/internal/column"
	"rxdb/go/internal/dataset"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/parquetio"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/table"
)

// checkAgainst compares every record with the source's.
func (r *run) checkAgainst(ctx context.Context, db engine.Database) error {
	request, tables := plan.Request{Selection: r.Manifest.Request.Selection, Variables: []string{}}, map[string]*dataset.Table{}
	for _, t := range r.Tables {
		request.Entities, tables[t.Entity.Name] = append(request.Entities, t.Entity.Reference()), t
		for _, v := range t.Entity.Variables {
			if request.Variables = append(request.Variables, v.Reference()); v.KeptCodes {
				request.KeepCodes = append(request.KeepCodes, v.Reference())
			}
		}
	}
	// The source is planned afresh, so the dataset's own parts and counts are not taken on trust.
	p, err := plan.New(ctx, db, request)
	if kind := fault.KindOf(err); kind == fault.Usage {
		r.fail(checkSource, "this is not the dataset's source: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	starts, next := make([][]int, len(p.Parts)), map[string]int{}
	for i, part := range p.Parts {
		for j, t := range part.Tables {
			starts[i] = append(starts[i], next[t.Entity.Name])
			next[t.Entity.Name] += int(part.Rows(j))
		}
	}
	for name, t := range tables {
		if t.Rows != next[name] {
			r.fail(checkSource, "%s has %d rows, and the source %d", name, t.Rows, next[name])
			delete(tables, name)
		}
	}
	return parallel.Each(ctx, db.Workers(), len(p.Parts), func(ctx context.Context, i int) error {
		part := p.Parts[i]
		if len(part.Partitions) == 0 {
			return nil
		}
		records, err := db.Fetch(ctx, engine.Request{Areas: part.Areas, Tables: part.Tables})
		if err != nil {
			return err
		}
		defer records.Close()
		for j, t := range part.Tables {
			if stored := tables[t.Entity.Name]; stored != nil {
				if err := r.compareRecords(ctx, records, part.Areas, t, stored, starts[i][j]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (r *run) compareRecords(ctx context.Context, records engine.Records, areas engine.Areas, t engine.Table, stored *dataset.Table, start int) error {
	layout := table.NewLayout(t.Entity, t.Variables)
	batches, err := table.Batches(records, areas, t.Entity, layout.Columns)
	if err != nil {
		return err
	}
	var batch table.Batch
	var decoder parquetio.Decoder
	var ours, theirs column.Vector
	for _, rows := range batches {
		batch.Reset(records, t.Entity, rows)
		for i, c := range layout.Columns {
			if err := ctx.Err(); err != nil || c.Role == table.State {
				continue
			}
			if i >= len(stored.Columns) || stored.Columns[i].Name != c.Name || !sameKind(stored.Columns[i].Type(), c.Type()) {
				r.fail(checkSource, "%s: the source gives other columns, from %s on", t.Entity.Name, c.Name)
				return nil
			}
			if err := batch.Column(c, &theirs); err != nil {
				return err
			}
			if err := stored.Read(&decoder, engine.Span{Lo: start, Hi: start + rows.Len()}, i, true, &ours); err != nil {
				return r.absorb(checkSource, err)
			}
			for row := range rows.Len() {
				if a, b := ours.Entry(row), theirs.Entry(row); ours.Values.Compare(a, theirs.Values, b) != 0 {
					r.failAt(checkSource, t.Entity.Name+"."+c.Name, "row %d has %s, and the source %s", start+row+1, ours.Values.Describe(a), theirs.Values.Describe(b))
				}
			}
		}
		start += rows.Len()
		r.advance(int64(rows.Len()))
	}
	return ctx.Err()
}

// sameKind lets the engines differ in the width of integers.
func sameKind(a, b column.Type) bool {
	integer := func(t column.Type) bool { return t == column.Int32 || t == column.Int64 }
	return a == b || integer(a) && integer(b)
}
