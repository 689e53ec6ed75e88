package scan

import (
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Entity finds an entity that has a table.
func Entity(source Source, name string) (*schema.Entity, error) {
	e, err := source.Schema().Entity(name)
	if err != nil {
		return nil, err
	}
	if len(source.Layout(e).Columns) == 0 {
		return nil, fault.New(fault.Usage,
			"%s is the root and has no variables, so it has no table; name an entity below it", e.Name)
	}
	return e, nil
}

// Column finds a column of e's table, or a variable or state of an ancestor. It keeps the name as it was asked for.
func Column(source Source, e *schema.Entity, name string) (layout.Column, error) {
	name = strings.TrimSpace(name)
	for _, c := range source.Layout(e).AsRead() {
		if c.Role != layout.Variable && strings.EqualFold(c.Name, name) {
			c.Name = name
			return c, nil
		}
	}
	role := layout.Variable
	v, err := source.Schema().Variable(name, e.Path())
	if stem, ok := strings.CutSuffix(name, layout.StateSuffix); err != nil && ok {
		role = layout.State
		v, err = source.Schema().Variable(stem, e.Path())
	}
	if fault.KindOf(err) == fault.Usage && strings.ContainsAny(name, "+*/<>=(") {
		return layout.Column{}, fault.New(fault.Usage, "%q is no column's name; `define` it as a variable first", name)
	}
	if fault.KindOf(err) == fault.Usage && lacksVariables(source) {
		err = fault.New(fault.Usage, "%w This dataset does not hold all of its source's variables.", err)
	}
	if err != nil {
		return layout.Column{}, err
	}
	if !v.Entity.Contains(e) {
		ancestry := strings.Join(schema.Names(e.Path()), " > ")
		return layout.Column{}, fault.New(fault.Usage,
			"%s is not a variable of %s or of an ancestor (%s)", v.FullName(), e.Name, ancestry)
	}
	return layout.Column{Name: name, Role: role, Entity: v.Entity, Variable: v}, nil
}

// Dimension is Column, but takes an area's bare name for its full code, even if a variable has that name too:
// such a variable is the local code, which would merge areas of different parents.
func Dimension(source Source, e *schema.Entity, name string) (layout.Column, error) {
	if area, err := source.Schema().Entity(name); err == nil && area.Area && area.Contains(e) {
		return layout.Column{Name: strings.TrimSpace(name), Role: layout.Code, Entity: area}, nil
	}
	return Column(source, e, name)
}

// lacksVariables reports whether a source is a dataset that was extracted without some variables.
func lacksVariables(source Source) bool {
	stored, ok := Stored(source).(datasetSource)
	if !ok {
		return false
	}
	manifest := stored.ds.Manifest
	return manifest.Request.Variables != nil || len(manifest.Skipped) > 0
}
