// Package catalog finds out what RedEngine's API does not say of a database: the entity tree and the areas
// when it is opened, and the number of records in an area when that is first needed.
package catalog

import (
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/install"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Catalog is a discovered database. As an engine.Tree it answers for areas only.
type Catalog struct {
	Runner *runner.Runner
	Schema *schema.Schema
	// Capabilities holds the verdict of each probe that could be run.
	Capabilities map[string]bool
	// Advice names another build of the engine to try.
	Advice string

	// placed lists the entities that are in the tree, parents first. The root is the first.
	placed []*schema.Entity
	of     map[*schema.Entity]*facts
	// counting is held while any facts.Counts is filled in.
	counting sync.Mutex
	// provedReals has the full names of the real variables that the engine is known not to round.
	provedReals sync.Map
}

// facts are what has been found out about one entity.
type facts struct {
	// Problem is set if the entity cannot be read.
	Problem *engine.Problem
	// Level is set for an area entity and for the root.
	Level *level
	// Counts has a record entity's rows in each area of its scope, or uncounted.
	Counts []int32
	// Counter is the stored variable by which records are counted where no constant can be defined.
	Counter string
}

// Source is a database as a pool's workers find it, with what the user says of it.
type Source struct {
	Name               string
	Pool               *worker.Pool
	Greeting           *worker.Greeting
	Parents, AreaCodes map[string]string
}

// newCatalog has placed only the root. It also returns all the entities, as the engine lists them.
func newCatalog(source Source, learnt fallback.State) (*Catalog, []*schema.Entity, error) {
	entities, err := newEntities(source.Name, source.Greeting.Entities, source.AreaCodes)
	if err != nil {
		return nil, nil, err
	}
	c := &Catalog{
		Runner:       runner.New(source.Pool, entities, learnt),
		Capabilities: map[string]bool{},
		Advice:       install.Advice(source.Greeting.Version),
		placed:       []*schema.Entity{entities[0]},
		of:           map[*schema.Entity]*facts{},
	}
	for _, e := range entities {
		c.of[e] = &facts{}
	}
	c.setLevel(entities[0], &level{Local: []string{""}, Selectable: true, InSourceOrder: true})
	return c, entities, nil
}

func (c *Catalog) root() *schema.Entity { return c.placed[0] }

func (c *Catalog) attach(child, parent *schema.Entity) {
	child.Parent = parent
	parent.Children = append(parent.Children, child)
	c.placed = append(c.placed, child)
}

func (c *Catalog) style() fallback.Style { return c.Runner.Ladder.Style() }

// Problem says why an entity cannot be read, or is nil.
func (c *Catalog) Problem(e *schema.Entity) *engine.Problem { return c.of[e].Problem }

// Missing is the error for an engine that fails a critical probe.
func (c *Catalog) Missing(capability string, cause error) error {
	const format = "this RedEngine lacks the capability %q, which extraction needs: %v; %s"
	return fault.New(fault.MissingCapability, format, capability, cause, c.Advice)
}

// Rows implements engine.Tree.
func (c *Catalog) Rows(e *schema.Entity) int { return engine.CountedRows(e) }

// Offsets implements engine.Tree.
func (c *Catalog) Offsets(e *schema.Entity, parents column.Span, _ []uint32) ([]uint32, error) {
	if !e.Area {
		return nil, fault.New(fault.Internal, "the rows of %s are not known until they are fetched", e.Name)
	}
	return c.of[e].Level.Firsts[parents.Lo : parents.Hi+1], nil
}

// LocalCodes implements engine.Tree.
func (c *Catalog) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	l := c.of[area].Level
	for _, code := range l.Local[rows.Lo:rows.Hi] {
		into.AppendText([]byte(l.pad(code)))
	}
	return nil
}
