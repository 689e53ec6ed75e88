package areas

import (
	"context"

	"rxdb/go/internal/analysis/labels"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// HasNames reports whether the dictionary gives a way to name a level's areas.
func HasNames(level *schema.Entity) bool { return nameVariable(level) != nil }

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

// NameScan is a planned reading of a level's full codes and of names.
type NameScan struct {
	scan    *scan.Scan
	columns []layout.Column // the code, and then the names
}

// Named is an area's full code, with a name for each level that was asked for. An unknown name is "".
type Named struct {
	Code  string
	Names []string
}

// ScanNames plans to give each selected area of a level its name at each of the named levels.
// Those are the level itself or its ancestors, and must have names.
func ScanNames(
	ctx context.Context, source scan.Source, level *schema.Entity, selected []selection.Area, named ...*schema.Entity,
) (*NameScan, error) {
	columns := []layout.Column{{Role: layout.Code, Entity: level}}
	for _, e := range named {
		columns = append(columns, layout.Column{Role: layout.Variable, Entity: e, Variable: nameVariable(e)})
	}
	planned, err := source.Scan(ctx, scan.Request{Entity: level, Selection: selected, Columns: columns, Labels: true})
	if err != nil {
		return nil, err
	}
	return &NameScan{scan: planned, columns: columns}, nil
}

// Read lists the areas in their order.
func (n *NameScan) Read(ctx context.Context) ([]Named, error) {
	whole, err := scan.Whole(ctx, n.scan, n.columns, scan.Nulls)
	if err != nil {
		return nil, err
	}
	areas := make([]Named, whole[0].Len())
	for row := range areas {
		areas[row].Code = whole[0].Format(row)
	}
	for i := 1; i < len(whole); i++ {
		v := n.scan.Variable(n.columns[i].Variable)
		for row, name := range asNames(v, &whole[i]) {
			areas[row].Names = append(areas[row].Names, name)
		}
	}
	return areas, nil
}

// asNames shows a variable's values as reading it with labels does.
func asNames(v *schema.Variable, values *column.Values) []string {
	nameOf := values.Format
	if v.Categorical() {
		categories := labels.NewCategories(v, values)
		numbers := categories.Numbers(values)
		nameOf = func(row int) string { return categories.Names.Format(int(numbers[row])) }
	}
	names := make([]string, values.Len())
	for row := range names {
		if values.State(row) == column.Valid {
			names[row] = nameOf(row)
		}
	}
	return names
}
