// Package plan turns a request into tables and parts. It writes nothing.
package plan

import (
	"fmt"
	"slices"

	"rxdb/go/internal/base/fault"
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
func resolveTables(s *schema.Schema, r Request, selected selection.Selection) (tables []engine.Projection, leftOut []string, err error) {
	var named []*schema.Entity
	for _, name := range r.Entities {
		e, err := s.Entity(name)
		if err != nil {
			return nil, nil, err
		}
		named = append(named, e)
	}
	wanted := func(e *schema.Entity) bool { return len(r.Entities) == 0 || slices.ContainsFunc(named, e.Contains) }
	entities := func() []*schema.Entity {
		return slices.DeleteFunc(slices.Clone(s.Entities), func(e *schema.Entity) bool { return !wanted(e) || !selected.Reaches(e) })
	}
	for _, e := range named {
		if err := selected.MustReach(e); err != nil {
			return nil, nil, err
		}
	}
	variables, err := resolveVariables(s, r.Variables, entities())
	if err != nil {
		return nil, nil, err
	}
	for _, v := range variables {
		if err := selected.MustReach(v.Entity); err != nil {
			return nil, nil, err
		}
		named = append(named, v.Entity)
	}
	kept, err := resolveVariables(s, r.KeepCodes, entities())
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entities() {
		t := engine.Projection{Entity: e}
		for _, v := range e.Variables {
			if r.Variables != nil && !slices.Contains(variables, v) {
				continue
			}
			if slices.Contains(kept, v) {
				v = v.KeepingCodes()
			}
			t.Variables = append(t.Variables, v)
		}
		tables = append(tables, t)
	}
	for _, e := range s.Entities {
		if wanted(e) && !selected.Reaches(e) {
			leftOut = append(leftOut, e.Name)
		}
	}
	return tables, leftOut, nil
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

// Unreadable is the error for a request that needs things which cannot be read.
// In a long list, an entity that cannot be read stands for its variables.
func Unreadable(problems []engine.Problem, remedy string) error {
	const longList = 20
	var lines []string
	lostEntities := map[string]bool{}
	for _, problem := range problems {
		if problem.Variable == "" {
			lostEntities[problem.Entity] = true
		} else if lostEntities[problem.Entity] && len(problems) > longList {
			continue
		}
		lines = append(lines, problem.String())
	}
	if len(lines) < len(problems) {
		lines = append(lines, fmt.Sprintf("and %d variables of those entities", len(problems)-len(lines)))
	}
	return fault.List(problems[0].Kind, "some of the database cannot be read", lines, remedy)
}

// without drops what cannot be read, and the descendants of such entities.
func without(tables []engine.Projection, problems []engine.Problem) (kept []engine.Projection) {
	listed := map[[2]string]bool{}
	for _, p := range problems {
		listed[[2]string{p.Entity, p.Variable}] = true
	}
	for _, t := range tables {
		if !slices.ContainsFunc(t.Entity.Path(), func(e *schema.Entity) bool { return listed[[2]string{e.Name, ""}] }) {
			t.Variables = slices.DeleteFunc(t.Variables, func(v *schema.Variable) bool { return listed[[2]string{t.Entity.Name, v.Name}] })
			kept = append(kept, t)
		}
	}
	return kept
}
