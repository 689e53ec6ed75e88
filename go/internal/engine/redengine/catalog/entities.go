package catalog

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/binding"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/model/schema"
)

// newEntities makes the engine's list into entities without a tree, and gives them the user's code variables.
func newEntities(name string, listed []binding.Entity, areaCodes map[string]string) ([]*schema.Entity, error) {
	if len(listed) == 0 {
		return nil, fault.New(fault.DatabaseOpen, "RedEngine lists no entities in %s", name)
	}
	if len(listed) > schema.MaxEntities {
		return nil, schema.TooLarge()
	}
	flat := schema.Schema{}
	for _, e := range listed {
		flat.Entities = append(flat.Entities, newEntity(e))
	}
	for entityName, variableName := range areaCodes {
		e, err := flat.Entity(entityName)
		if err == nil {
			err = setCodeVariable(&flat, e, variableName)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "in `area_codes`: %w", err)
		}
	}
	return flat.Entities, nil
}

func setCodeVariable(s *schema.Schema, e *schema.Entity, name string) error {
	if !e.Selectable {
		return fmt.Errorf("%s is not selectable, so it has no codes", e.Name)
	}
	e.CodeVariable = ""
	if name == "" {
		return nil
	}
	v, err := s.Variable(name, []*schema.Entity{e})
	if err == nil {
		e.CodeVariable = v.Name
	}
	return err
}

func codeVariable(e *schema.Entity) *schema.Variable { return e.VariableNamed(e.CodeVariable) }

// HasOwnAlias reports whether a variable's alias equals its name, which RedEngine is known to reject as ambiguous.
func HasOwnAlias(v *schema.Variable) bool { return strings.EqualFold(v.Name, v.Alias) }

func newEntity(listed binding.Entity) *schema.Entity {
	e := &schema.Entity{Name: listed.Name, Label: listed.Label, Selectable: listed.Selectable}
	for _, v := range listed.Variables {
		kind := kindOf(v)
		e.Variables = append(e.Variables, &schema.Variable{
			Name:      v.Name,
			Alias:     v.Alias,
			Label:     v.Label,
			Kind:      kind,
			Type:      freq.ColumnType(kind),
			HasStates: true,
			Entity:    e,
		})
	}
	// The engine may qualify these names, or change their case.
	own := func(name string) string {
		unqualified := name[strings.LastIndex(name, ".")+1:]
		if v := e.VariableNamed(unqualified); v != nil {
			return v.Name
		}
		return ""
	}
	e.CodeVariable = own(listed.CodeVariable)
	e.LabelVariable = own(listed.LabelVariable)
	return e
}

// kindOf prefers the type's name, since its number is undocumented.
// A wrong guess is caught when the variable is tried, before the run.
func kindOf(v binding.Variable) schema.Kind {
	const (
		likelyReal = 2
		likelyText = 3
	)
	typeName := strings.ToLower(v.TypeName)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(typeName, word) })
	}
	switch {
	case mentions("int", "bool"):
		return schema.Integer
	case mentions("real", "double", "float"):
		return schema.Real
	case mentions("str", "char", "text"), v.Type == likelyText:
		return schema.String
	case v.Type == likelyReal:
		return schema.Real
	}
	return schema.Integer
}
