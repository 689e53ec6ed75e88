// Package areas names areas, and finds their codes by those names.
package areas

import (
	"context"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/fold"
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
	query := fold.NewQuery(request.Name)
	found := []Area{}
	for _, level := range levels {
		areas, err := readLevel(ctx, source, level)
		if err != nil {
			return nil, err
		}
		for _, area := range areas {
			if area.matches(query) {
				found = append(found, area)
			}
		}
	}
	return found, nil
}

func (a Area) matches(query fold.Query) bool {
	if len(query) == 0 {
		return true
	}
	own := fold.Text(a.Name)
	inOwnName := func(word string) bool { return strings.Contains(own, word) }
	return slices.ContainsFunc(query, inOwnName) && query.Matches(own+" "+fold.Text(a.Within))
}

func chooseLevels(s *schema.Schema, request Request) ([]*schema.Entity, error) {
	levels := defaultLevels(s)
	if request.Entity != "" {
		e, err := s.Entity(request.Entity)
		if err != nil {
			return nil, err
		}
		if !e.Area {
			return nil, fault.New(fault.Usage, "%s is not an area, so it has no codes", e.Name)
		}
		levels = []*schema.Entity{e}
	}
	if request.Name != "" && !slices.ContainsFunc(levels, HasNames) {
		return nil, fault.New(fault.Usage,
			"these areas have no names to search; leave the name out to list their codes")
	}
	return levels, nil
}

func defaultLevels(s *schema.Schema) (levels []*schema.Entity) {
	for _, e := range s.Entities {
		if e.Area && (HasNames(e) || e.Parent.IsRoot()) {
			levels = append(levels, e)
		}
	}
	return levels
}

func readLevel(ctx context.Context, source scan.Source, level *schema.Entity) ([]Area, error) {
	var named []*schema.Entity
	for e := level; !e.IsRoot(); e = e.Parent {
		if HasNames(e) {
			named = append(named, e)
		}
	}
	names, err := ScanNames(ctx, source, level, nil, named...)
	if err != nil {
		return nil, err
	}
	rows, err := names.Read(ctx)
	if err != nil {
		return nil, err
	}
	hasOwnName := HasNames(level)
	areas := make([]Area, len(rows))
	for i, row := range rows {
		area := Area{Entity: level.Name, Code: row.Code}
		holders := row.Names
		if hasOwnName {
			area.Name = row.Names[0]
			holders = row.Names[1:]
		}
		area.Within = strings.Join(holders, ", ")
		areas[i] = area
	}
	return areas, nil
}
