package catalog

import (
	"maps"
	"slices"

	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/model/schema"
)

// Snapshot is a Catalog in a form that can be stored. It holds no value of any record.
type Snapshot struct {
	Entities     []placedEntity
	Capabilities map[string]bool
	ProvedReals  []string
}

type placedEntity struct {
	Name, Parent, NotAreaBecause string
	Facts                        facts
}

// Snapshot copies what is known so far.
func (c *Catalog) Snapshot() Snapshot {
	c.counting.Lock()
	defer c.counting.Unlock()
	s := Snapshot{Capabilities: c.Capabilities}
	for _, e := range c.placed[1:] {
		known := *c.of[e]
		known.Counts = slices.Clone(known.Counts)
		placed := placedEntity{Name: e.Name, Parent: e.Parent.Name, NotAreaBecause: e.NotAreaBecause, Facts: known}
		s.Entities = append(s.Entities, placed)
	}
	for name := range c.provedReals.Range {
		s.ProvedReals = append(s.ProvedReals, name.(string))
	}
	return s
}

// Restore makes the Catalog that a Snapshot of the same source was taken of, and runs no program.
func Restore(source Source, s Snapshot, learnt fallback.State) (*Catalog, error) {
	c, entities, err := newCatalog(source, learnt)
	if err != nil {
		return nil, err
	}
	flat := schema.Schema{Entities: entities}
	for _, placed := range s.Entities {
		e := flat.Named(placed.Name)
		e.NotAreaBecause = placed.NotAreaBecause
		c.attach(e, flat.Named(placed.Parent))
		c.of[e] = &placed.Facts
		if placed.Facts.Level != nil {
			c.setLevel(e, placed.Facts.Level)
		}
	}
	maps.Copy(c.Capabilities, s.Capabilities)
	for _, name := range s.ProvedReals {
		c.provedReals.Store(name, true)
	}
	c.Schema, err = schema.New(source.Name, c.root())
	return c, err
}
