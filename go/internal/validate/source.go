package validate

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
)

// checkAgainstSource compares every record with the source's, and each table with the source's second reading.
func (r *run) checkAgainstSource(ctx context.Context, found scans) error {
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
	if err != nil || r.hasFailed(checkSource) {
		return err // the counts would only repeat what the records show
	}
	for _, t := range r.Tables {
		r.checkSourceCounts(t, found, counts[t.Entity.Name])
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
		comparison := &recordComparison{run: r, records: records, stored: stored, start: starts[i]}
		if err := comparison.compare(ctx, part.Areas, t); err != nil {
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
