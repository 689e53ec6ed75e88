package schema

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// answersTo matches a name or an alias. In double quotes only the name matches, which reaches one that is also another's alias.
func answersTo(name, alias, asked string) bool {
	if len(asked) == len(name)+2 && asked == `"`+name+`"` {
		return true
	}
	return strings.EqualFold(name, asked) || alias != "" && strings.EqualFold(alias, asked)
}

// Entity finds an entity by name or alias, ignoring case.
func (s *Schema) Entity(name string) (*Entity, error) {
	name = strings.TrimSpace(name)
	found := slices.DeleteFunc(slices.Clone(s.Entities), func(e *Entity) bool { return !answersTo(e.Name, e.Alias, name) })
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, fault.New(fault.Usage, "there is no entity %q%s", name, Suggest(name, Names(s.Entities)))
	}
	return nil, fault.New(fault.Usage, "%q fits more than one entity: %s; give the one that you mean in double quotes", name, strings.Join(Names(found), ", "))
}

// Reference names e so that nothing else can answer.
func (e *Entity) Reference() string { return `"` + e.Name + `"` }

// Reference names v so that nothing else can answer.
func (v *Variable) Reference() string { return v.Entity.Reference() + `."` + v.Name + `"` }

// Named returns the entity with exactly this name, or nil. It is for names that rxdb wrote itself.
func (s *Schema) Named(name string) *Entity {
	for _, e := range s.Entities {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// Variable finds ENTITY.NAME anywhere, or a bare NAME among the given entities.
// Names and aliases match, ignoring case.
func (s *Schema) Variable(name string, among []*Entity) (*Variable, error) {
	bare := strings.TrimSpace(name)
	found := matchVariables(bare, among)
	entity, rest, qualified := strings.Cut(bare, ".")
	if end := strings.Index(bare, `".`); strings.HasPrefix(bare, `"`) && end > 0 { // a quoted name may hold a dot
		entity, rest = bare[:end+1], bare[end+2:]
	}
	if qualified && len(found) == 0 {
		e, err := s.Entity(entity)
		if err != nil {
			return nil, err
		}
		bare, among = rest, []*Entity{e}
		found = matchVariables(bare, among)
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, s.unknownVariable(bare, among)
	}
	return nil, fault.New(fault.VariableAmbiguity, "%q fits more than one variable: %s; name one in full, or as %s to pass over aliases",
		name, strings.Join(FullNames(found), ", "), found[0].Reference())
}

func matchVariables(name string, among []*Entity) []*Variable {
	var found []*Variable
	for _, e := range among {
		for _, v := range e.Variables {
			if answersTo(v.Name, v.Alias, name) {
				found = append(found, v)
			}
		}
	}
	return found
}

func (s *Schema) unknownVariable(name string, among []*Entity) error {
	var known []string
	for _, e := range among {
		for _, v := range e.Variables {
			known = append(known, v.Name)
		}
	}
	hint := Suggest(name, known)
	if e, err := s.Entity(name); err == nil {
		hint = "; " + e.Name + " is an entity, and only areas above the records can stand for a column"
	}
	if elsewhere := matchVariables(name, s.Entities); len(elsewhere) > 0 {
		hint = "; there is " + strings.Join(FullNames(elsewhere), ", ")
	}
	return fault.New(fault.Usage, "there is no variable %q in %s%s", name, strings.Join(Names(among), ", "), hint)
}

// FullNames lists variables as ENTITY.VARIABLE.
func FullNames(variables []*Variable) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.FullName()
	}
	return names
}

// Suggest returns "; did you mean X?" for the nearest of the known names, or "" if there are none.
func Suggest(asked string, known []string) string {
	if len(known) == 0 || len(asked) > MaxNameBytes {
		return ""
	}
	target := []rune(strings.ToLower(asked))
	distance := func(name string) int { return editDistance(target, []rune(strings.ToLower(name))) }
	return fmt.Sprintf("; did you mean %s?", slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) }))
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
