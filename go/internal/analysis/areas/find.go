// Package areas finds areas' codes by their names.
package areas

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/read"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Request says which areas to find. Without an Entity, it covers the top level and every level that has names.
type Request struct {
	// Name has a word of the area's own name. Its other words may name the areas that hold it.
	Name   string `json:"name"`
	Entity string `json:"entity"`
}

// Area is one area. Within names those that hold it, nearest first.
type Area struct {
	Entity string `json:"entity"`
	Code   string `json:"code"`
	Name   string `json:"name"`
	Within string `json:"within"`
}

// Find lists the matches, from the top level down.
func Find(ctx context.Context, source scan.Source, request Request) ([]Area, error) {
	levels, err := chooseLevels(source.Schema(), request)
	if err != nil {
		return nil, err
	}
	query, found := fold.NewQuery(request.Name), []Area{}
	for _, level := range levels {
		areas, err := readLevel(ctx, source, level)
		if err != nil {
			return nil, err
		}
		for _, area := range areas {
			own := fold.Text(area.Name)
			inOwnName := func(word string) bool { return strings.Contains(own, word) }
			if len(query) == 0 || slices.ContainsFunc(query, inOwnName) && query.Matches(own+" "+fold.Text(area.Within)) {
				found = append(found, area)
			}
		}
	}
	return found, nil
}

func chooseLevels(s *schema.Schema, request Request) (levels []*schema.Entity, _ error) {
	for _, e := range s.Entities {
		if e.Area && (nameVariable(e) != nil || e.Parent.IsRoot()) {
			levels = append(levels, e)
		}
	}
	if request.Entity != "" {
		e, err := s.Entity(request.Entity)
		if err != nil {
			return nil, err
		}
		if levels = []*schema.Entity{e}; !e.Area {
			return nil, fault.New(fault.Usage, "%s is not an area, so it has no codes", e.Name)
		}
	}
	if request.Name != "" && !slices.ContainsFunc(levels, func(e *schema.Entity) bool { return nameVariable(e) != nil }) {
		return nil, fault.New(fault.Usage, "these areas have no names to search; leave the name out to list their codes")
	}
	return levels, nil
}

// nameVariable is the variable that holds an area's name, or whose labels do.
func nameVariable(area *schema.Entity) *schema.Variable {
	if v := area.VariableNamed(area.LabelVariable); v != nil {
		return v
	}
	for _, name := range []string{area.CodeVariable, "REDCODEN"} {
		if v := area.VariableNamed(name); v != nil && len(v.Categories) > 0 {
			return v
		}
	}
	return nil
}

func readLevel(ctx context.Context, source scan.Source, level *schema.Entity) ([]Area, error) {
	tableLayout := source.Layout(level)
	columns := []string{tableLayout.Columns[tableLayout.Find(layout.Code, level)].Name}
	for e := level; !e.IsRoot(); e = e.Parent {
		if v := nameVariable(e); v != nil {
			columns = append(columns, v.Reference())
		}
	}
	names, err := read.New(ctx, source, read.Request{Entity: level.Reference(), Columns: columns, Labels: true})
	if err != nil {
		return nil, err
	}
	defer names.Close()
	rows, err := names.Values(ctx)
	areas := make([]Area, len(rows))
	for i, row := range rows {
		texts := make([]string, len(row))
		for j, value := range row {
			if value != nil {
				texts[j] = fmt.Sprint(value)
			}
		}
		area := Area{Entity: level.Name, Code: texts[0]}
		if texts = texts[1:]; nameVariable(level) != nil {
			area.Name, texts = texts[0], texts[1:]
		}
		area.Within = strings.Join(texts, ", ")
		areas[i] = area
	}
	return areas, err
}
