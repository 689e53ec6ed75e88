package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/engine/redengine/worker"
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

// growTree places the entities from the top down, so that the probes for each can run in a small area.
func (d *discovery) growTree(ctx context.Context) error {
	waiting := slices.Clone(d.listed[1:])
	isReady := func(e *schema.Entity) bool { return d.given[e] == nil || slices.Contains(d.placed, d.given[e]) }
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, isReady)
		if next < 0 {
			names := strings.Join(schema.Names(waiting), ", ")
			return fault.New(fault.Usage, "in parents: %s are each other's ancestors", names)
		}
		e := waiting[next]
		err := d.place(ctx, e)
		if lost, ok := errors.AsType[unreadable](err); ok {
			d.markUnreadable(e, lost.error)
		} else if err != nil {
			return err
		}
		waiting = slices.Delete(waiting, next, next+1)
	}
	return nil
}

// unreadable is a failure that concerns one entity, and leaves the rest of the database to be read.
type unreadable struct{ error }

// cannotRead lays the engine's refusal of a program to the entity that is being placed.
func cannotRead(err error) error {
	if runner.Rejected(err) || runner.Thrown(err) {
		return unreadable{err}
	}
	return err
}

func (d *discovery) markUnreadable(e *schema.Entity, cause error) {
	if !slices.Contains(d.placed, e) {
		d.attach(e, cmp.Or(d.given[e], e.Parent, d.root()))
	}
	d.of[e] = &facts{Problem: &engine.Problem{Entity: e.Name, Reason: cause.Error(), Kind: fault.KindOf(cause)}}
}

// place attaches e to its parent, and lists its areas or finds some of its records.
func (d *discovery) place(ctx context.Context, e *schema.Entity) (err error) {
	if !e.Selectable {
		if err := d.requireSelection(); err != nil { // before a probe of records goes over the whole database
			return err
		}
	}
	parent := d.given[e]
	if parent == nil {
		parent, err = d.findParent(ctx, e)
	} else {
		err = d.confirmParent(ctx, e, parent)
	}
	if err != nil {
		return err
	}
	siblings := slices.Clone(parent.Children)
	d.attach(e, parent)
	if e.Selectable {
		if e.NotAreaBecause, err = d.listAreas(ctx, e); err != nil {
			return err
		}
	}
	if e.IsRecord() {
		if err := d.requireNumbers(ctx, e); err != nil {
			return err
		}
	}
	return d.ruleOutChildren(ctx, e, siblings)
}

// requireNumbers finds records of e and, if they lie in no selectable area, sees that the engine numbers them all.
func (d *discovery) requireNumbers(ctx context.Context, e *schema.Entity) error {
	area, found, err := d.Home(ctx, e)
	if !found || !area.Level.IsRoot() {
		return cannotRead(err)
	}
	_, err = d.Runner.Cells(ctx, spc.Selection{}, "the numbers of "+e.Name, spc.Freq(spc.Number(e, area.Level)))
	passed, fatal := runner.Passed(err)
	if passed || fatal != nil {
		return fatal
	}
	const format = "it lies in no area that can be selected, and this RedEngine cannot number it as a whole: %v"
	return unreadable{fault.New(fault.MissingCapability, format, err)}
}

// findParent looks for the lowest area that holds e, and then down through the records of that area.
func (d *discovery) findParent(ctx context.Context, e *schema.Entity) (*schema.Entity, error) {
	e.Parent = d.root()
	for _, level := range slices.Backward(d.placed) { // children before their parents
		if !level.Area {
			continue
		}
		below, err := d.liesBelow(ctx, e, level)
		if err != nil {
			return nil, err
		}
		if below {
			break
		}
	}
	for candidates := e.Parent.Children; len(candidates) > 0; {
		candidate := candidates[len(candidates)-1]
		candidates = candidates[:len(candidates)-1]
		if candidate.Area || d.Problem(candidate) != nil {
			continue
		}
		below, err := d.liesBelow(ctx, e, candidate)
		if err != nil {
			return nil, err
		}
		if below {
			candidates = candidate.Children
		}
	}
	return e.Parent, d.ruleOutUnreadable(ctx, e)
}

// confirmParent holds the user's word to the same probes.
func (d *discovery) confirmParent(ctx context.Context, e, parent *schema.Entity) error {
	if problem := d.Problem(parent); problem != nil {
		return unreadable{fault.New(problem.Kind, "its parent %s cannot be read", parent.Name)}
	}
	e.Parent = d.root()
	for _, ancestor := range parent.Path()[1:] {
		if ancestor.Area && ancestor != parent.Scope() {
			continue
		}
		below, err := d.liesBelow(ctx, e, ancestor)
		if err != nil {
			return err
		}
		if !below {
			return fault.New(fault.Schema, "`parents` says that %s lies below %s, "+
				"but its records do not belong to those of %s; correct it", e.Name, parent.Name, ancestor.Name)
		}
	}
	return nil
}

// liesBelow makes a candidate the parent of e for now, unless the engine shows that it is no ancestor.
func (d *discovery) liesBelow(ctx context.Context, e, candidate *schema.Entity) (bool, error) {
	answer, err := d.test(ctx, e, candidate)
	if errors.Is(err, worker.ErrNoAnswer) {
		return false, fault.New(fault.Engine, "%w\nThis was a probe of whether %s lies below %s; "+
			"if it does not, name its parent in `parents`", err, e.Name, candidate.Name)
	}
	tested := link{entity: e, candidate: candidate, answer: answer}
	if answer == rejected {
		d.rejections = append(d.rejections, tested)
	}
	if err != nil || answer <= no {
		return false, err
	}
	if answer != yes {
		d.doubts = append(d.doubts, tested)
	}
	e.Parent = candidate
	return true, nil
}

func (d *discovery) test(ctx context.Context, e, candidate *schema.Entity) (verdict, error) {
	if candidate.Area {
		return d.testArea(ctx, e, candidate)
	}
	return d.testRecord(ctx, e, candidate)
}

// ruleOutUnreadable fails unless the engine rejects a reference from e to each entity that might be its parent.
func (d *discovery) ruleOutUnreadable(ctx context.Context, e *schema.Entity) error {
	for _, lost := range d.placed {
		problem := d.Problem(lost)
		if problem == nil || !lost.Parent.Contains(e.Parent) {
			continue
		}
		reference := spc.Freq(spc.Constant(lost, 1).InheritedBy(e))
		if codeVariable(lost) != nil && d.counter(ctx, e) != nil {
			reference = spc.Freq(spc.Stored(d.counter(ctx, e)), spc.Stored(codeVariable(lost)))
		}
		area := d.probeAreas(e.Parent.Scope())[0]
		_, err := d.Runner.Cells(ctx, d.Select(area), "the link to "+lost.Name, reference)
		if _, fatal := runner.Passed(err); fatal != nil {
			return fatal
		}
		if !runner.Rejected(err) || !spc.Nameable(lost.Name) {
			const format = "it may lie below %s, which cannot be read; if it does not, name its parent in `parents`"
			return unreadable{fault.New(problem.Kind, format, lost.Name)}
		}
	}
	return nil
}

// ruleOutChildren checks that the engine did not list any of e's children before it.
func (d *discovery) ruleOutChildren(ctx context.Context, e *schema.Entity, siblings []*schema.Entity) error {
	for _, sibling := range siblings {
		if d.given[e] != nil || d.given[sibling] != nil || (sibling.Area && !e.Area) {
			continue
		}
		if d.Problem(sibling) != nil && !e.Area {
			continue
		}
		answer, err := d.test(ctx, sibling, e)
		_, isUnreadable := errors.AsType[unreadable](err)
		died := errors.Is(err, worker.ErrNoAnswer) // which is not to follow a reference
		if err != nil && !isUnreadable && !died {
			return err
		}
		if answer == yes {
			return fault.New(fault.Schema, "RedEngine lists %s before %s, which it lies below, so the list is in no "+
				"order to go by. Name every entity's parent, as in `parents={%q: \"ITS PARENT\"}`",
				sibling.Name, e.Name, sibling.Name)
		}
	}
	return nil
}
