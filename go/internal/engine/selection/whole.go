package selection

import (
	"sort"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// WholeAreas lists the selected areas, and those above them of which the selection leaves nothing out.
func (s Selection) WholeAreas(tree engine.Tree, book *schema.Schema, tables []engine.Projection) ([]Area, error) {
	var whole []Area
	for _, level := range book.Entities {
		if level.IsRecord() {
			continue
		}
		rows, err := s.wholeRows(tree, level, tables)
		if err != nil {
			return nil, err
		}
		for _, span := range rows {
			codes, err := engine.Codes(tree, level, span)
			if err != nil {
				return nil, err
			}
			for i := range span.Len() {
				whole = append(whole, Area{Entity: level.Name, Code: codes.Format(i)})
			}
		}
	}
	return whole, nil
}

// wholeRows returns the rows of a level, at or above the selected ones, that are whole.
func (s Selection) wholeRows(
	tree engine.Tree, level *schema.Entity, tables []engine.Projection,
) ([]column.Span, error) {
	var whole, candidates []column.Span
	for _, areas := range s {
		if areas.Level == level {
			whole = append(whole, areas.Spans...)
		} else if level.Contains(areas.Level) {
			above, err := engine.RowsOf(tree, areas, level)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, above...)
		}
	}
	var covers []engine.Areas
	for _, t := range tables {
		if len(candidates) > 0 && level.Contains(t.Entity) {
			cover, err := s.Cover(tree, t.Entity, t.Entity.Scope())
			if err != nil {
				return nil, err
			}
			covers = append(covers, cover)
		}
	}
	for _, span := range column.Union(candidates) {
		for row := span.Lo; row < span.Hi; row++ {
			area := column.Span{Lo: row, Hi: row + 1}
			covered, err := isCovered(tree, level, area, covers)
			if err != nil {
				return nil, err
			}
			if covered {
				whole = append(whole, area)
			}
		}
	}
	return column.Union(whole), nil
}

// isCovered reports whether each of the covers holds all of its level's rows within an area.
func isCovered(tree engine.Tree, level *schema.Entity, area column.Span, covers []engine.Areas) (bool, error) {
	for _, cover := range covers {
		rows, err := engine.Down(tree, level, area, cover.Level)
		if err != nil {
			return false, err
		}
		first := sort.Search(len(cover.Spans), func(i int) bool { return cover.Spans[i].Hi >= rows.Hi })
		held := first < len(cover.Spans) && cover.Spans[first].Lo <= rows.Lo
		if rows.Len() > 0 && !held {
			return false, nil
		}
	}
	return true, nil
}
