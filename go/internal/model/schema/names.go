package schema

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// answersTo matches a name or an alias.
// In double quotes only the name matches, which reaches one that is also another's alias.
func answersTo(name, alias, asked string) bool {
	if len(asked) == len(name)+2 && asked == `"`+name+`"` {
		return true
	}
	isAlias := alias != "" && strings.EqualFold(alias, asked)
	return isAlias || strings.EqualFold(name, asked)
}

// Entity finds an entity by name or alias, ignoring case.
func (s *Schema) Entity(name string) (*Entity, error) {
	name = strings.TrimSpace(name)
	var found []*Entity
	for _, e := range s.Entities {
		if answersTo(e.Name, e.Alias, name) {
			found = append(found, e)
		}
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, fault.New(fault.Usage, "there is no entity %q%s", name, Suggest(name, Names(s.Entities)))
	}
	const format = "%q fits more than one entity: %s; give the one that you mean in double quotes"
	return nil, fault.New(fault.Usage, format, name, strings.Join(Names(found), ", "))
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
	entity, rest, qualified := cutEntity(bare)
	if qualified && len(found) == 0 {
		e, err := s.Entity(entity)
		if err != nil {
			return nil, err
		}
		bare = rest
		among = []*Entity{e}
		found = matchVariables(bare, among)
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return nil, s.unknownVariable(bare, among)
	}
	const format = "%q fits more than one variable: %s; name one in full, or as %s to pass over aliases"
	candidates := strings.Join(FullNames(found), ", ")
	return nil, fault.New(fault.VariableAmbiguity, format, name, candidates, found[0].Reference())
}

// cutEntity splits ENTITY.NAME at its dot. A quoted entity may hold dots of its own.
func cutEntity(name string) (entity, rest string, qualified bool) {
	closingQuote := strings.Index(name, `".`)
	if strings.HasPrefix(name, `"`) && closingQuote > 0 {
		return name[:closingQuote+1], name[closingQuote+2:], true
	}
	return strings.Cut(name, ".")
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
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	return fmt.Sprintf("; did you mean %s?", nearest)
}

// editDistance is Levenshtein's, keeping one row of its table.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
