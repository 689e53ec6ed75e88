package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// resolveParents matches the user's names to entities.
func resolveParents(entities []*schema.Entity, parents map[string]string) (map[*schema.Entity]*schema.Entity, error) {
	flat := schema.Schema{Entities: entities}
	given := map[*schema.Entity]*schema.Entity{}
	for childName, parentName := range parents {
		child, err := flat.Entity(childName)
		if err == nil {
			given[child], err = flat.Entity(parentName)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "in parents: %w", err)
		}
		if child == entities[0] {
			return nil, fault.New(fault.Usage, "in parents: %s is the root, and has no parent", child.Name)
		}
	}
	return given, nil
}

// growTree places the entities from the top down. Each is listed or counted at once,
// so that the probes for the next can run in a small area.
func (c *Catalog) growTree(
	ctx context.Context, listed []*schema.Entity, given map[*schema.Entity]*schema.Entity,
) error {
	placed := []*schema.Entity{c.root}
	waiting := slices.Clone(listed[1:])
	isReady := func(e *schema.Entity) bool { return given[e] == nil || slices.Contains(placed, given[e]) }
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, isReady)
		if next < 0 {
			names := strings.Join(schema.Names(waiting), ", ")
			return fault.New(fault.Usage, "in parents: %s are each other's ancestors", names)
		}
		e := waiting[next]
		err := c.place(ctx, e, given[e], placed)
		if errors.Is(err, errUnsettled) {
			return fault.New(fault.Schema, "%w.\nName each entity's parent. "+
				"If each lies below the one listed before it, that is `parents={%s}`", err, chain(listed))
		}
		if err != nil {
			return err
		}
		placed = append(placed, e)
		waiting = slices.Delete(waiting, next, next+1)
	}
	return nil
}

func attach(child, parent *schema.Entity) {
	child.Parent = parent
	parent.Children = append(parent.Children, child)
}

// place attaches e to the parent that the user gave or, if that is nil, to the one that probes find.
func (c *Catalog) place(ctx context.Context, e, parent *schema.Entity, placed []*schema.Entity) error {
	isNone := func(rows int) bool { return rows == 0 }
	rows, err := askAgainIf(e, isNone, func() (int, error) { return c.Runner.Count(ctx, spc.Selection{}, e) })
	switch {
	case fault.KindOf(err) == fault.SPCCompile:
		c.Unreadable[e] = err.Error()
	case err != nil:
		return err
	case rows > math.MaxInt32:
		return fault.New(fault.Schema, "%s has %d records, more than RedEngine can return", e.Name, rows)
	case c.Unreadable[parent] != "":
		c.Unreadable[e] = "its parent " + parent.Name + " cannot be read"
	}
	if c.Unreadable[e] != "" {
		attach(e, cmp.Or(parent, c.root))
		return nil
	}

	e.Rows = new(int64(rows))
	if parent == nil {
		parent, err = c.findParent(ctx, e, placed)
	} else {
		err = c.confirmParent(ctx, e, parent)
	}
	if err != nil {
		return err
	}
	if rows > 0 && c.Rows(parent) == 0 {
		return freq.Altered("the engine counts %d records of %s, but none of its parent %s", rows, e.Name, parent.Name)
	}
	attach(e, parent)
	if err := c.probeNumber(ctx, e); err != nil {
		return err
	}
	if e.Selectable {
		isRefusal := func(whyNot string) bool { return whyNot != "" }
		e.NotAreaBecause, err = askAgainIf(e, isRefusal, func() (string, error) { return c.listAreas(ctx, e) })
		if err != nil || e.Area {
			return err
		}
	}
	return c.countRecords(ctx, e)
}

// askAgainIf repeats a question whose answer was negative. No later check could
// tell a table that was lost from an entity that is empty, or from a broken link.
func askAgainIf[T any](e *schema.Entity, negative func(T) bool, ask func() (T, error)) (T, error) {
	answer, err := ask()
	if err != nil || !negative(answer) {
		return answer, err
	}
	answer, err = ask()
	if err == nil && !negative(answer) {
		err = fault.New(fault.Validation, "RedEngine gave two different answers to one question about %s, "+
			"so it cannot be trusted; try another build", e.Name)
	}
	return answer, err
}

var errUnsettled = errors.New("cannot tell which entity is the parent")

// askForParents is the error for a tree that the probes cannot settle. It is never guessed.
func askForParents(e *schema.Entity, format string, args ...any) error {
	return fmt.Errorf("%w of %s: %s", errUnsettled, e.Name, fmt.Sprintf(format, args...))
}

func chain(entities []*schema.Entity) string {
	var pairs []string
	for i, e := range entities[1:] {
		pairs = append(pairs, fmt.Sprintf("%q: %q", e.Name, entities[i].Name))
	}
	return strings.Join(pairs, ", ")
}
