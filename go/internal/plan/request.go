// Package plan turns a request into tables and parts. It writes nothing.
package plan

import (
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/schema"
)

// Request is what a user asks to extract.
type Request struct {
	Entities        []string         `json:"entity"`
	Selection       []selection.Area `json:"selection"`
	Partition       string           `json:"partition"`
	Variables       []string         `json:"variables"` // nil is every variable
	SkipUnavailable bool             `json:"skip_unavailable"`
	KeepCodes       []string         `json:"keep_codes"`
	BatchWidth      int              `json:"batch_width"`
	// PartRows is about how many rows a part's largest table has; 0 chooses.
	PartRows int `json:"part_rows"`
}

// resolveTables finds the tables of a request, parents first, and the entities that its selection leaves out.
func resolveTables(
	s *schema.Schema, r Request, selected selection.Selection,
) (tables []engine.Projection, leftOut []string, err error) {
	named, err := resolveEntities(s, r.Entities)
	if err != nil {
		return nil, nil, err
	}
	if err := mustReach(selected, named); err != nil {
		return nil, nil, err
	}
	entities, _ := r.entitiesFor(s, named, selected)
	variables, err := resolveVariables(s, r.Variables, entities)
	if err != nil {
		return nil, nil, err
	}
	for _, v := range variables {
		named = append(named, v.Entity) // a variable brings its entity
	}
	if err := mustReach(selected, named); err != nil {
		return nil, nil, err
	}
	entities, leftOut = r.entitiesFor(s, named, selected)
	kept, err := resolveVariables(s, r.KeepCodes, entities)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entities {
		tables = append(tables, r.project(e, variables, kept))
	}
	return tables, leftOut, nil
}

// entitiesFor lists the named entities with their ancestors, or all if the request names none.
// Those that the selection does not reach are left out.
func (r Request) entitiesFor(
	s *schema.Schema, named []*schema.Entity, selected selection.Selection,
) (entities []*schema.Entity, leftOut []string) {
	for _, e := range s.Entities {
		wanted := len(r.Entities) == 0 || slices.ContainsFunc(named, e.Contains)
		if wanted && selected.Reaches(e) {
			entities = append(entities, e)
		} else if wanted {
			leftOut = append(leftOut, e.Name)
		}
	}
	return entities, leftOut
}

func (r Request) project(e *schema.Entity, named, kept []*schema.Variable) engine.Projection {
	t := engine.Projection{Entity: e}
	for _, v := range e.Variables {
		if r.Variables != nil && !slices.Contains(named, v) {
			continue
		}
		if slices.Contains(kept, v) {
			v = v.KeepingCodes()
		}
		t.Variables = append(t.Variables, v)
	}
	return t
}

func mustReach(selected selection.Selection, entities []*schema.Entity) error {
	for _, e := range entities {
		if err := selected.MustReach(e); err != nil {
			return err
		}
	}
	return nil
}

func resolveEntities(s *schema.Schema, names []string) ([]*schema.Entity, error) {
	entities := make([]*schema.Entity, len(names))
	for i, name := range names {
		var err error
		if entities[i], err = s.Entity(name); err != nil {
			return nil, err
		}
	}
	return entities, nil
}

func resolveVariables(s *schema.Schema, names []string, among []*schema.Entity) ([]*schema.Variable, error) {
	variables := make([]*schema.Variable, len(names))
	for i, name := range names {
		var err error
		if variables[i], err = s.Variable(name, among); err != nil {
			return nil, err
		}
	}
	return variables, nil
}
