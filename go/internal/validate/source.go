package validate

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// checkAgainstSource compares every record with the source's, and each table with the source's second reading.
func (r *run) checkAgainstSource(ctx context.Context, scans map[*dataset.File]*scanned) error {
	r.ran(checkSource)
	// The source is planned afresh, so the dataset's own parts and counts are not taken on trust.
	p, err := plan.New(ctx, r.source, r.sourceRequest())
	if fault.KindOf(err) == fault.Usage {
		r.fail(checkSource, "this is not the dataset's source: %v", err)
		return nil
	}
	if err != nil {
		return err
	}
	starts, rows := firstRowsOfParts(p)
	counts := map[string]*tableCounts{} // of the tables that are worth comparing
	for _, t := range r.Tables {
		name := t.Entity.Name
		if t.Rows == rows[name] {
			counts[name] = newTableCounts()
		} else {
			r.fail(checkSource, "%s has %d rows, and the source %d", name, t.Rows, rows[name])
		}
	}
	err = parallel.Each(ctx, r.source.Workers(), len(p.Parts), func(ctx context.Context, i int) error {
		return r.comparePart(ctx, p.Parts[i], starts[i], counts)
	})
	if err != nil || len(r.failures[checkSource]) > 0 {
		return err // the counts would only repeat what the records show
	}
	for _, t := range r.Tables {
		r.checkSourceCounts(t, scans, counts[t.Entity.Name])
	}
	return nil
}

// sourceRequest asks for what the dataset holds.
func (r *run) sourceRequest() plan.Request {
	request := plan.Request{Variables: []string{}}
	for _, area := range r.Manifest.Request.Selection {
		request.Selection = append(request.Selection, selection.Area(area))
	}
	for _, t := range r.Tables {
		request.Entities = append(request.Entities, t.Entity.Reference())
		for _, v := range t.Entity.Variables {
			request.Variables = append(request.Variables, v.Reference())
		}
	}
	return request
}

// firstRowsOfParts returns where each table of each part starts, and each table's rows in all.
func firstRowsOfParts(p *plan.Plan) (starts [][]int, rows map[string]int) {
	starts = make([][]int, len(p.Parts))
	rows = map[string]int{}
	for i, part := range p.Parts {
		for j, t := range part.Tables {
			starts[i] = append(starts[i], rows[t.Entity.Name])
			rows[t.Entity.Name] += int(part.Rows(j))
		}
	}
	return starts, rows
}

// asWritten has the source decode each variable's codes as it did for the dataset.
func (r *run) asWritten(tables []engine.Projection) []engine.Projection {
	written := make([]engine.Projection, len(tables))
	for i, t := range tables {
		written[i].Entity = t.Entity
		for _, v := range t.Variables {
			stored := r.Schema.Named(t.Entity.Name).VariableNamed(v.Name)
			written[i].Variables = append(written[i].Variables, v.StoredLike(stored))
		}
	}
	return written
}

func (r *run) comparePart(ctx context.Context, part *plan.Part, starts []int, counts map[string]*tableCounts) error {
	if len(part.Partitions) == 0 {
		return nil
	}
	tables := r.asWritten(part.Tables)
	records, err := r.source.Fetch(ctx, engine.Request{Areas: part.Areas, Tables: tables})
	if err != nil {
		return err
	}
	defer records.Close()
	for i, t := range tables {
		if counts[t.Entity.Name] == nil {
			continue
		}
		stored := r.Table(r.Schema.Named(t.Entity.Name))
		if err := r.compareRecords(ctx, records, part.Areas, t, stored, starts[i]); err != nil {
			return err
		}
		var recounted dataset.FileRecord
		if err := Recount(ctx, records, t, &recounted, r.pool); err != nil {
			return err
		}
		r.mu.Lock()
		counts[t.Entity.Name].addRecount(&recounted, starts[i])
		r.mu.Unlock()
	}
	return nil
}

func (r *run) compareRecords(ctx context.Context, records engine.Records, areas engine.Areas, t engine.Projection, stored *dataset.StoredTable, start int) error {
	tableLayout := layout.NewLayout(t.Entity, t.Variables)
	batches, err := keys.Batches(records, areas, t.Entity, tableLayout.Columns)
	if err != nil {
		return err
	}
	var batch keys.Batch
	var decoder parquetio.Decoder
	var ours, theirs column.Vector
	for _, rows := range batches {
		batch.Reset(records, t.Entity, rows)
		for i, c := range tableLayout.Columns {
			if err := ctx.Err(); err != nil || c.Role == layout.State {
				continue
			}
			if i >= len(stored.Columns) || stored.Columns[i].Name != c.Name || !sameKind(stored.Columns[i].Type(), c.Type()) {
				r.fail(checkSource, "%s: the source gives other columns, from %s on", t.Entity.Name, c.Name)
				return nil
			}
			if err := batch.Column(c, &theirs); err != nil {
				return err
			}
			if err := stored.Read(&decoder, column.Span{Lo: start, Hi: start + rows.Len()}, i, true, &ours); err != nil {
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
