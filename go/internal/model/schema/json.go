package schema

import (
	"errors"
	"fmt"
	"slices"

	json "github.com/goccy/go-json"
)

type entityFields Entity

// entityJSON names an entity's relatives, where Entity points at them.
type entityJSON struct {
	*entityFields
	Parent              *string  `json:"parent"`
	Children            []string `json:"children"`
	IdentityScope       string   `json:"identity_scope"`
	SelectableAncestors []string `json:"selectable_ancestors"`
}

type schemaJSON struct {
	Name     string       `json:"name"`
	Entities []entityJSON `json:"entities"`
}

func (s *Schema) wire() schemaJSON {
	out := schemaJSON{Name: s.Name}
	for _, e := range s.Entities {
		selectableAncestors := slices.DeleteFunc(e.Path(), func(a *Entity) bool { return a == e || !a.Selectable })
		entry := entityJSON{
			entityFields:        (*entityFields)(e),
			Children:            Names(e.Children),
			IdentityScope:       e.Scope().Name,
			SelectableAncestors: Names(selectableAncestors),
		}
		if e.Parent != nil {
			entry.Parent = &e.Parent.Name
		}
		out.Entities = append(out.Entities, entry)
	}
	return out
}

// EntitiesJSON is the list of entities in a form that marshals as the codebook's.
func (s *Schema) EntitiesJSON() any { return s.wire().Entities }

// Document is the codebook in a form that needs no MarshalJSON, whose output would be parsed again.
func (s *Schema) Document() any { return s.wire() }

// MarshalJSON writes the codebook.
func (s *Schema) MarshalJSON() ([]byte, error) { return json.Marshal(s.wire()) }

// UnmarshalJSON reads and checks a codebook.
func (s *Schema) UnmarshalJSON(data []byte) error {
	var in struct {
		Name     string
		Entities []struct {
			entityFields
			Parent string `json:"parent"`
		}
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	if len(in.Entities) == 0 || len(in.Entities) > MaxEntities {
		return errors.New("it has no entities, or too many")
	}
	seen := map[string]*Entity{}
	for i := range in.Entities {
		e := (*Entity)(&in.Entities[i].entityFields)
		parent := seen[in.Entities[i].Parent]
		if !fitsUnder(e, parent, i == 0) || slices.Contains(e.Variables, nil) {
			return fmt.Errorf("entity %q does not fit in the tree", e.Name)
		}
		e.Parent = parent
		if parent != nil {
			parent.Children = append(parent.Children, e)
		}
		seen[e.Name] = e
	}
	checked, err := New(in.Name, (*Entity)(&in.Entities[0].entityFields))
	if err != nil {
		return errors.New(err.Error()) // the caller knows what kind of fault a bad codebook is
	}
	*s = *checked
	return nil
}

// fitsUnder holds that only the root lacks a parent, and that an area is neither the root nor below a record.
func fitsUnder(e, parent *Entity, isRoot bool) bool {
	if isRoot {
		return parent == nil && !e.Area
	}
	return parent != nil && !(e.Area && parent.IsRecord())
}
