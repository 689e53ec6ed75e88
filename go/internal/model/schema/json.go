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
		entry := entityJSON{entityFields: (*entityFields)(e), Children: Names(e.Children), IdentityScope: e.Scope().Name}
		entry.SelectableAncestors = Names(slices.DeleteFunc(e.Path(), func(a *Entity) bool { return a == e || !a.Selectable }))
		if e.Parent != nil {
			entry.Parent = &e.Parent.Name
		}
		out.Entities = append(out.Entities, entry)
	}
	return out
}

// EntitiesJSON is the list of entities in a form that marshals as the codebook's.
func (s *Schema) EntitiesJSON() any { return s.wire().Entities }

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
		e, parent := (*Entity)(&in.Entities[i].entityFields), seen[in.Entities[i].Parent]
		if (parent == nil) != (i == 0) || slices.Contains(e.Variables, nil) || e.Area && (i == 0 || parent.IsRecord()) {
			return fmt.Errorf("entity %q does not fit in the tree", e.Name)
		}
		if e.Parent = parent; parent != nil {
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
