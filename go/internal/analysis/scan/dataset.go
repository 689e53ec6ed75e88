package scan

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

type datasetSource struct{ ds *dataset.Dataset }

// FromDataset scans a loaded dataset. Each file that a scan needs is checked against its hash.
func FromDataset(ds *dataset.Dataset) Source {
	ds.Guard()
	return datasetSource{ds}
}

func (s datasetSource) Schema() *schema.Schema { return s.ds.Schema }

func (s datasetSource) Layout(e *schema.Entity) *layout.Layout {
	if t := s.ds.Table(e); t != nil {
		return t.Layout
	}
	return &layout.Layout{Entity: e}
}

// fileRows is the selected rows of one file.
type fileRows struct {
	file  *dataset.File
	spans []column.Span
}

func (s datasetSource) Scan(ctx context.Context, request Request) (*Scan, error) {
	if err := s.ds.Unchanged(); err != nil {
		return nil, err
	}
	selected, err := s.selectRows(ctx, request)
	if err != nil {
		return nil, err
	}
	var rows int64
	for _, f := range selected {
		rows += int64(column.Total(f.spans))
	}
	scan := &Scan{Rows: limited(rows, request.Limit)}
	scan.each = func(ctx context.Context, visit func(segment) error) error {
		seg, err := s.batches(ctx, selected, int(scan.Rows))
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

// batches cuts the selected rows at the row groups' ends, until there are enough.
func (s datasetSource) batches(ctx context.Context, selected []fileRows, wanted int) (seg segment, err error) {
	needed := filesFor(selected, wanted)
	if err := dataset.Verify(ctx, needed); err != nil {
		return seg, err
	}
	var files []*dataset.File
	for _, f := range selected[:len(needed)] {
		footer, err := f.file.Footer()
		if err != nil {
			return seg, err
		}
		if int64(footer.Rows()) != f.file.Rows {
			return seg, fault.New(fault.OutputCorruption, "%s has %d rows, and the manifest says %d", f.file.Path, footer.Rows(), f.file.Rows)
		}
		for _, span := range f.spans {
			for group := range footer.Groups() {
				rows := column.Span{Lo: max(span.Lo, footer.Starts[group]), Hi: min(span.Hi, footer.Starts[group+1])}
				if rows.Len() > 0 {
					seg.batches = append(seg.batches, rows)
					files = append(files, f.file)
				}
			}
		}
	}
	seg.open = func(r *readers, i int, rows column.Span) storedBatch {
		r.dataset.ds, r.dataset.file, r.dataset.rows, r.dataset.linked = s.ds, files[i], rows, nil
		return &r.dataset
	}
	return seg, nil
}

func (s datasetSource) selectRows(ctx context.Context, request Request) ([]fileRows, error) {
	e := request.Entity
	codes, err := s.selectedCodes(e, request.Selection)
	if err != nil {
		return nil, err
	}
	files := s.ds.Table(e).Files
	selected := make([]fileRows, len(files))
	// In parallel, because looking into a file means hashing it first.
	err = parallel.Each(ctx, parallel.Cores(), len(files), func(_ context.Context, i int) error {
		var spans []column.Span
		if len(request.Selection) == 0 || e.IsRoot() {
			spans = []column.Span{{Hi: int(files[i].Rows)}}
		}
		for level, wanted := range codes {
			found, err := files[i].RowsIn(level, wanted)
			if err != nil {
				return err
			}
			spans = append(spans, found...)
		}
		selected[i] = fileRows{files[i], column.Union(spans)}
		return nil
	})
	return slices.DeleteFunc(selected, func(f fileRows) bool { return len(f.spans) == 0 }), err
}

// selectedCodes turns a selection into codes of the areas that e's table has columns for.
func (s datasetSource) selectedCodes(e *schema.Entity, areas []selection.Area) (map[*schema.Entity]map[string]bool, error) {
	selected, err := selection.Select(s.ds.Schema, areas, newDatasetFinder(s.ds, areas))
	if fault.KindOf(err) == fault.Usage && len(s.ds.Manifest.Request.Selection) > 0 {
		err = fault.New(fault.Usage, "%w. This dataset holds only the areas that were selected when it was extracted", err)
	}
	if err == nil {
		err = selected.MustReach(e)
	}
	if err != nil || e.IsRoot() {
		return nil, err
	}
	codes := map[*schema.Entity]map[string]bool{}
	var decoder parquetio.Decoder
	var vector column.Vector
	for _, areas := range selected {
		level, t := areas.Level, s.ds.Table(areas.Level)
		if e.Contains(level) {
			level = e
		} else if !level.Contains(e) {
			continue
		}
		if codes[level] == nil {
			codes[level] = map[string]bool{}
		}
		all := column.Span{Lo: areas.Spans[0].Lo, Hi: areas.Spans[len(areas.Spans)-1].Hi}
		if err := t.Read(&decoder, all, t.Find(layout.Code, level), false, &vector); err != nil {
			return nil, err
		}
		for _, span := range areas.Spans {
			for row := span.Lo; row < span.Hi; row++ {
				codes[level][vector.Values.Format(vector.Entry(row-all.Lo))] = true
			}
		}
	}
	return codes, s.refusePartlyPresent(e, codes)
}
