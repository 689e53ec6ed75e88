package scan

import (
	"fmt"
	"maps"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// datasetFinder looks up areas in a dataset's tables, all the asked codes of a level at once.
type datasetFinder struct {
	ds    *dataset.Dataset
	asked []string // sorted
	found map[*schema.Entity]map[string]int
}

func newDatasetFinder(ds *dataset.Dataset, areas []selection.Area) *datasetFinder {
	f := &datasetFinder{ds: ds, found: map[*schema.Entity]map[string]int{}}
	for _, area := range areas {
		f.asked = append(f.asked, area.Code)
	}
	slices.Sort(f.asked)
	return f
}

func (f *datasetFinder) Find(level *schema.Entity, code string) (_ int, err error) {
	if f.found[level] == nil {
		if f.found[level], err = f.ds.Table(level).FindAreas(f.asked); err != nil {
			return 0, err
		}
	}
	if row, ok := f.found[level][code]; ok {
		return row, nil
	}
	return -1, nil
}

func (f *datasetFinder) Codes(level *schema.Entity) (*column.Values, error) {
	rows, err := f.ds.Table(level).AreaRows()
	codes := &column.Values{Type: column.Text}
	byRow := func(a, b string) int { return rows[a] - rows[b] }
	for _, code := range slices.SortedFunc(maps.Keys(rows), byRow) {
		codes.AppendText([]byte(code))
	}
	return codes, err
}

// refusePartlyPresent fails for an area whose rows of e would pass for all of them.
func (s datasetSource) refusePartlyPresent(e *schema.Entity, codes codesByLevel) error {
	for level, selected := range codes {
		partial := s.ds.PartlyPresent(level, selected)
		if level != e && len(partial) > 0 {
			return fault.New(fault.Usage, "this dataset holds only part of %s %s: it was extracted for %s. "+
				"Select within that, or extract the whole area", level.Name, notice.Some(partial), s.ds.Subset())
		}
	}
	return nil
}

// SubsetNote is a warning for totals over everything in a source, or over some of a level's areas.
// It is "" if they are whole.
func SubsetNote(source Source, level *schema.Entity, codes []string) string {
	stored, ok := Stored(source).(datasetSource)
	level = Stored(source).Schema().Named(level.Name)
	if !ok || len(stored.ds.PartlyPresent(level, codes)) == 0 {
		return ""
	}
	whole := "the source"
	if !level.IsRoot() {
		whole = level.Name + " " + notice.Some(stored.ds.PartlyPresent(level, codes))
	}
	return fmt.Sprintf("this dataset is a subset (%s), so these counts cover only part of %s",
		stored.ds.Subset(), whole)
}
