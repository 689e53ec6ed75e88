// Package schema models a database: its tree of entities and their variables.
// Its JSON form is a dataset's codebook.
package schema

import (
	"slices"
	"strings"
	"unicode"

	"rxdb/go/internal/base/fault"
)

// Limits on a dictionary, far above any real census.
const (
	MaxDepth     = 64
	MaxEntities  = 2_000
	MaxVariables = 50_000
	MaxNameBytes = 128
)

// Schema is a tree of entities.
type Schema struct {
	Name     string    `json:"name"`
	Entities []*Entity `json:"entities"` // depth first, starting at the root
	// Reading is what the user asked of the codes' meaning.
	Reading Reading `json:"-"`
}

// Entity is one table of a database.
type Entity struct {
	Name       string `json:"name"`
	Alias      string `json:"alias"`
	Label      string `json:"label"`
	Selectable bool   `json:"selectable"`
	// Area is set by the engine: the entity is selectable, its full codes are
	// present and unique, and its ancestors below the root are areas too.
	Area bool `json:"area"`
	// NotAreaBecause explains a selectable entity that is not an area.
	NotAreaBecause string `json:"not_area_because,omitempty"`
	CodeVariable   string `json:"code_variable"`
	LabelVariable  string `json:"label_variable"`
	WeightVariable string `json:"weight_variable"`
	// Rows is nil where it is not known.
	Rows      *int64      `json:"rows"`
	Variables []*Variable `json:"variables"`

	Parent   *Entity   `json:"-"`
	Children []*Entity `json:"-"`
}

// New checks a tree whose Children are set, and links the rest.
func New(name string, root *Entity) (*Schema, error) {
	s := &Schema{Name: name}
	s.add(root, nil)
	entities := map[string]bool{}
	variables := 0
	for _, e := range s.Entities {
		if err := claimName(entities, e.Name, "entity"); err != nil {
			return nil, err
		}
		if !safeFolderName(e.Name) {
			const format = "entity %q cannot be the name of a folder; rename it in the dictionary"
			return nil, fault.New(fault.Schema, format, e.Name)
		}
		names := map[string]bool{}
		for _, v := range e.Variables {
			if err := claimName(names, v.Name, "variable of "+e.Name); err != nil {
				return nil, err
			}
		}
		variables += len(e.Variables)
		if len(e.Path()) > MaxDepth || len(s.Entities) > MaxEntities || variables > MaxVariables {
			return nil, TooLarge()
		}
	}
	return s, nil
}

// TooLarge is the error for a dictionary beyond the limits.
func TooLarge() error {
	const format = "the dictionary is beyond the limits of %d levels, %d entities and %d variables"
	return fault.New(fault.Schema, format, MaxDepth, MaxEntities, MaxVariables)
}

func (s *Schema) add(e, parent *Entity) {
	e.Parent = parent
	s.Entities = append(s.Entities, e)
	if e.Variables == nil {
		e.Variables = []*Variable{}
	}
	for _, v := range e.Variables {
		v.Entity = e
	}
	for _, child := range e.Children {
		s.add(child, e)
	}
}

// CheckName fails for a name that nothing can have. what says whose it is.
func CheckName(name, what string) error { return claimName(map[string]bool{}, name, what) }

func claimName(taken map[string]bool, name, what string) error {
	if name == "" || len(name) > MaxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
		const format = "%.140q is not a usable name for this %s: a name has 1 to %d bytes and no control characters"
		return fault.New(fault.Schema, format, name, what, MaxNameBytes)
	}
	if taken[strings.ToLower(name)] {
		return fault.New(fault.Schema, "more than one %s is named %q; rename one in the dictionary", what, name)
	}
	taken[strings.ToLower(name)] = true
	return nil
}

// safeFolderName keeps an entity's folder inside the dataset and clear of the dataset's own files.
func safeFolderName(name string) bool {
	lower := strings.ToLower(name)
	portable := !strings.ContainsAny(name, `/\:*?"<>|`) && strings.Trim(name, ". ") == name
	reserved := lower == "_success" || lower == "_checkpoints" || strings.HasSuffix(lower, ".json")
	return portable && !reserved
}

// Copy returns a schema that shares no entity or variable with this one.
func (s *Schema) Copy() *Schema {
	copied := &Schema{Name: s.Name, Reading: s.Reading}
	copies := map[*Entity]*Entity{}
	for _, e := range s.Entities {
		copies[e] = e.CopyUnder(copies[e.Parent], e.Variables)
		copied.Entities = append(copied.Entities, copies[e])
	}
	return copied
}

// CopyUnder makes a copy of e, with copies of some variables and no children, the last child of parent.
func (e *Entity) CopyUnder(parent *Entity, variables []*Variable) *Entity {
	copied := new(*e)
	copied.Parent = parent
	copied.Children = nil
	copied.Variables = []*Variable{}
	if parent != nil {
		parent.Children = append(parent.Children, copied)
	}
	for _, original := range variables {
		v := new(*original)
		v.Entity = copied
		copied.Variables = append(copied.Variables, v)
	}
	return copied
}

// Root is the top of the tree. It has exactly one row.
func (s *Schema) Root() *Entity { return s.Entities[0] }

// IsRoot reports whether e is the top of the tree.
func (e *Entity) IsRoot() bool { return e.Parent == nil }

// IsRecord reports whether e is neither an area nor the root.
func (e *Entity) IsRecord() bool { return !e.Area && !e.IsRoot() }

// Path lists the entities from the root down to e, both included.
func (e *Entity) Path() []*Entity {
	var path []*Entity
	for ; e != nil; e = e.Parent {
		path = append(path, e)
	}
	slices.Reverse(path)
	return path
}

// Contains reports whether other is e or one of its descendants.
func (e *Entity) Contains(other *Entity) bool {
	for other != nil && other != e {
		other = other.Parent
	}
	return other != nil
}

// Scope is the nearest area at or above e, or else the root. Records are numbered within it.
func (e *Entity) Scope() *Entity {
	for e.IsRecord() {
		e = e.Parent
	}
	return e
}

// VariableNamed returns e's variable of that name, ignoring case and aliases, or nil.
func (e *Entity) VariableNamed(name string) *Variable {
	for _, v := range e.Variables {
		if strings.EqualFold(v.Name, name) {
			return v
		}
	}
	return nil
}

// Weight is the weight that e declares or, failing that, inherits from its nearest weighted ancestor, or nil.
func (e *Entity) Weight() *Variable {
	for ; e != nil; e = e.Parent {
		if weight := e.VariableNamed(e.WeightVariable); weight != nil {
			return weight
		}
	}
	return nil
}

// Names lists the names of entities.
func Names(entities []*Entity) []string {
	names := make([]string, len(entities))
	for i, e := range entities {
		names[i] = e.Name
	}
	return names
}
