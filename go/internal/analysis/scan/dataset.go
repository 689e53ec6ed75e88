package scan

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

type datasetSource struct{ ds *dataset.Dataset }

// FromDataset scans a loaded dataset. Each file that a scan needs is checked against its hash.
func FromDataset(ds *dataset.Dataset) Source {
	ds.Guard()
	return datasetSource{ds}
}

// DatasetOf returns the dataset that a source is, with nothing added, or nil.
func DatasetOf(source Source) *dataset.Dataset {
	stored, _ := source.(datasetSource)
	return stored.ds
}

func (s datasetSource) Schema() *schema.Schema { return s.ds.Schema }

func (s datasetSource) Layout(e *schema.Entity) *layout.Layout {
	if t := s.ds.Table(e); t != nil {
		return t.Layout
	}
	return &layout.Layout{Entity: e}
}

func (s datasetSource) Scan(ctx context.Context, request Request) (*Scan, error) {
	if err := s.ds.Unchanged(); err != nil {
		return nil, err
	}
	if s.ds.Table(request.Entity) == nil {
		return s.scanBareRoot(request)
	}
	selected, err := s.selectRows(ctx, request)
	if err != nil {
		return nil, err
	}
	var rows int64
	for _, f := range selected {
		rows += int64(column.Total(f.spans))
	}
	scan := newScan(rows, request.Limit)
	scan.each = func(ctx context.Context, visit func(segment) error) error {
		seg, err := s.batches(ctx, selected, int(scan.stored), layout.BatchRows(request.Columns))
		if err == nil {
			err = visit(seg)
		}
		if changed := s.ds.Unchanged(); changed != nil {
			return changed
		}
		return err
	}
	return scan, nil
}

// scanBareRoot gives the one row of a root that has no table, for a view to add its variables to.
func (s datasetSource) scanBareRoot(request Request) (*Scan, error) {
	if _, err := s.selectedCodes(request.Entity, request.Selection); err != nil {
		return nil, err
	}
	scan := newScan(1, request.Limit)
	open := func(_ *readers, _ int, rows []column.Span) storedBatch {
		return &datasetBatch{wanted: rows, rows: rows[0]}
	}
	scan.each = func(_ context.Context, visit func(segment) error) error {
		return visit(segment{batches: [][]column.Span{{{Hi: 1}}}, open: open})
	}
	return scan, nil
}

// filesFor lists the files that hold the first rows of a selection.
func filesFor(selected []fileRows, wanted int) (files []*dataset.File) {
	for _, f := range selected {
		if wanted <= 0 {
			break
		}
		files = append(files, f.file)
		wanted -= column.Total(f.spans)
	}
	return files
}

// batches takes the selected rows of each row group, at most limit at a time, until there are enough.
func (s datasetSource) batches(ctx context.Context, selected []fileRows, wanted, limit int) (seg segment, err error) {
	needed := filesFor(selected, wanted)
	if err := dataset.Verify(ctx, needed); err != nil {
		return seg, err
	}
	var groups []*rowGroup // by batch
	for _, f := range selected[:len(needed)] {
		footer, err := f.file.Footer()
		if err != nil {
			return seg, err
		}
		if int64(footer.Rows()) != f.file.Rows {
			return seg, fault.New(fault.OutputCorruption,
				"%s has %d rows, and the manifest says %d", f.file.Path, footer.Rows(), f.file.Rows)
		}
		for i := range footer.Groups() {
			rows := column.Span{Lo: footer.Starts[i], Hi: footer.Starts[i+1]}
			group := &rowGroup{file: f.file, index: i, rows: rows, shared: rows.Len() > limit}
			windowRows := limit
			if group.shared {
				windowRows = (limit + 2) / 3 // to make room for the group
			}
			for _, window := range rows.Split(windowRows) {
				if spans := column.Within(f.spans, window); column.Total(spans) > 0 {
					seg.batches = append(seg.batches, spans)
					groups = append(groups, group)
				}
			}
		}
	}
	var latest latestGroup
	seg.open = func(r *readers, i int, rows []column.Span) storedBatch {
		r.dataset.ds = s.ds
		r.dataset.file = groups[i].file
		r.dataset.shared = latest.of(i, groups[i])
		r.dataset.wanted = rows
		r.dataset.rows = column.Hull(rows)
		r.dataset.linked = nil
		return &r.dataset
	}
	return seg, nil
}
