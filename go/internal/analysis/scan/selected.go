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

// fileRows is the selected rows of one file.
type fileRows struct {
	file  *dataset.File
	spans []column.Span
}

// codesByLevel is the sorted full codes of each level of area.
type codesByLevel map[*schema.Entity][]string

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
		selected[i] = fileRows{file: files[i], spans: column.Union(spans)}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(selected, func(f fileRows) bool { return len(f.spans) == 0 }), nil
}

// selectedCodes turns a selection into codes of the areas that e's table has columns for.
func (s datasetSource) selectedCodes(e *schema.Entity, areas []selection.Area) (codesByLevel, error) {
	selected, err := selection.Select(s.ds.Schema, areas, newDatasetFinder(s.ds, areas))
	if fault.KindOf(err) == fault.Usage && len(s.ds.Manifest.Request.Selection) > 0 {
		return nil, fault.New(fault.Usage,
			"%w. This dataset holds only the areas that were selected when it was extracted", err)
	}
	if err != nil {
		return nil, err
	}
	if err := selected.MustReach(e); err != nil {
		return nil, err
	}
	if e.IsRoot() {
		return nil, nil
	}
	codes := codesByLevel{}
	for _, areas := range selected {
		level := areas.Level
		if e.Contains(level) {
			level = e
		} else if !level.Contains(e) {
			continue
		}
		if err := codes.add(level, s.ds.Table(areas.Level), areas.Spans); err != nil {
			return nil, err
		}
	}
	return codes, s.refusePartlyPresent(e, codes)
}

// add takes in the codes that some rows of a table have at a level.
func (c codesByLevel) add(level *schema.Entity, t *dataset.StoredTable, spans []column.Span) error {
	var decoder parquetio.Decoder
	var vector column.Vector
	all := column.Span{Lo: spans[0].Lo, Hi: spans[len(spans)-1].Hi}
	if err := t.Read(&decoder, all, t.Find(layout.Code, level), false, &vector); err != nil {
		return err
	}
	for _, span := range spans {
		for row := span.Lo; row < span.Hi; row++ {
			c[level] = append(c[level], vector.Values.Format(vector.Entry(row-all.Lo)))
		}
	}
	slices.Sort(c[level])
	c[level] = slices.Compact(c[level])
	return nil
}
