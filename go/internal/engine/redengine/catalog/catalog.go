// Package catalog discovers what RedEngine's API does not say of a database:
// the entity tree, the areas and the record counts, and which SPC the engine accepts.
package catalog

import (
	"context"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/binding"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Catalog is a discovered database. It does not change afterwards.
// As an engine.Tree it numbers records over the whole database, and knows their rows only by area.
type Catalog struct {
	Runner *runner.Runner
	Schema *schema.Schema
	// Capabilities holds the verdict of each probe that could be run.
	Capabilities map[string]bool
	// Unreadable says why the engine cannot count an entity.
	Unreadable map[*schema.Entity]string

	root   *schema.Entity
	levels map[*schema.Entity]*level
	// firsts has an area's first row under each parent, and a record's under each row of its scope.
	firsts   map[*schema.Entity][]uint32
	codeSize int
}

// NumberRoot is the capability of numbering records over the whole database.
const NumberRoot = "number_root"

// Missing is the error for an engine that fails a critical probe.
func Missing(capability string, cause error) error {
	return fault.New(fault.MissingCapability, "this RedEngine lacks the capability %q, which extraction needs: %v\n"+
		"Try another build with `rxdb engine install`", capability, cause)
}

// Discover probes a database. listed is the engine's list of entities, and parents holds any that the user named.
func Discover(
	ctx context.Context, pool *worker.Pool, name string, listed []binding.Entity, parents map[string]string,
) (*Catalog, error) {
	if len(listed) == 0 {
		return nil, fault.New(fault.DatabaseOpen, "RedEngine lists no entities in %s", name)
	}
	if len(listed) > schema.MaxEntities {
		return nil, schema.TooLarge()
	}
	entities := make([]*schema.Entity, len(listed))
	for i, e := range listed {
		entities[i] = newEntity(e)
	}
	given, err := resolveParents(entities, parents)
	if err != nil {
		return nil, err
	}
	c := newCatalog(pool, entities)
	if err := c.probeBasics(ctx, topEntity(entities)); err != nil {
		return nil, err
	}
	if err := c.growTree(ctx, entities, given); err != nil {
		return nil, err
	}
	if err := c.finishProbes(ctx, entities); err != nil {
		return nil, err
	}
	c.Schema, err = schema.New(name, c.root)
	return c, err
}

// newCatalog knows only the root, which comes first.
func newCatalog(pool *worker.Pool, entities []*schema.Entity) *Catalog {
	root := entities[0]
	root.Rows = new(int64(1))
	whole := &level{codes: []string{""}, rowOf: map[string]int{"": 0}, selectable: true}
	return &Catalog{
		Runner:       runner.New(pool, entities),
		Capabilities: map[string]bool{},
		Unreadable:   map[*schema.Entity]string{},
		root:         root,
		levels:       map[*schema.Entity]*level{root: whole},
		firsts:       map[*schema.Entity][]uint32{},
		codeSize:     observedCodeSize,
	}
}

// topEntity is the first entity below the root, or the root if it is alone.
func topEntity(entities []*schema.Entity) *schema.Entity { return entities[min(1, len(entities)-1)] }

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

// Rows implements engine.Tree.
func (c *Catalog) Rows(e *schema.Entity) int { return engine.CountedRows(e) }

// Offsets implements engine.Tree, for entities whose parent is an area or the root.
func (c *Catalog) Offsets(e *schema.Entity, parents column.Span, _ []uint32) ([]uint32, error) {
	if c.firsts[e] == nil || e.Parent.IsRecord() {
		return nil, fault.New(fault.Internal, "the rows of %s are not known until they are fetched", e.Name)
	}
	return c.firsts[e][parents.Lo : parents.Hi+1], nil
}

// LocalCodes implements engine.Tree.
func (c *Catalog) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	for _, code := range c.levels[area].local[rows.Lo:rows.Hi] {
		into.AppendText([]byte(code))
	}
	return nil
}
