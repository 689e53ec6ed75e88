package catalog

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/binding"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// discovery is a Catalog while its tree grows.
type discovery struct {
	*Catalog
	listed []*schema.Entity
	// given has the parents that the user named.
	given            map[*schema.Entity]*schema.Entity
	areaCodes        map[string]string
	engineNamesCodes bool

	tallies map[tallyKey]tally
	// rejections are the references that the compiler would not follow.
	rejections, doubts []link
	// unproved has the levels whose composed codes no selection has borne out, with any sign that they are wrong.
	unproved         map[*schema.Entity]error
	selectionFailure error
}

type tallyKey struct {
	area   Area
	entity *schema.Entity
}

// Discover probes a database.
func Discover(ctx context.Context, source Source) (*Catalog, error) {
	c, listed, err := newCatalog(source, fallback.State{Style: fallback.Boldest()})
	if err != nil {
		return nil, err
	}
	namesCode := func(e binding.Entity) bool { return e.CodeVariable != "" }
	d := &discovery{
		Catalog:          c,
		listed:           listed,
		areaCodes:        source.AreaCodes,
		engineNamesCodes: slices.ContainsFunc(source.Greeting.Entities, namesCode),
		tallies:          map[tallyKey]tally{},
		unproved:         map[*schema.Entity]error{},
	}
	if d.given, err = resolveParents(listed, source.Parents); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{d.probeFreq, d.growTree, d.settleDoubts, d.probeTables} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := d.requireProvedCodes(); err != nil {
		return nil, err
	}
	c.Schema, err = schema.New(source.Name, c.root())
	return c, err
}

func (d *discovery) userNamesCode(e *schema.Entity) bool {
	flat := schema.Schema{Entities: d.listed}
	for name := range d.areaCodes {
		if named, _ := flat.Entity(name); named == e {
			return true
		}
	}
	return false
}

// tally is total, asked once.
func (d *discovery) tally(ctx context.Context, area Area, e *schema.Entity) (tally, error) {
	key := tallyKey{area: area, entity: e}
	if t, known := d.tallies[key]; known {
		return t, nil
	}
	t, err := d.total(ctx, area, e)
	if err == nil {
		d.tallies[key] = t
	}
	return t, err
}

// probeFreq counts the first entity below the root, or the root if it is alone.
func (d *discovery) probeFreq(ctx context.Context) error {
	top := d.listed[min(1, len(d.listed)-1)]
	_, err := d.tally(ctx, d.Whole(), top)
	if runner.Rejected(err) {
		return d.Missing(engine.Freq, err)
	}
	d.Capabilities[engine.Freq] = true
	return err
}

// probeTables runs enough tables for their names to sort in another order than their numbers, each with its own mark.
// If they do not come back in order, the runner takes fewer at a time.
func (d *discovery) probeTables(ctx context.Context) error {
	const tables = 12
	isReadableRecord := func(e *schema.Entity) bool { return e.IsRecord() && d.Problem(e) == nil }
	first := slices.IndexFunc(d.placed, isReadableRecord)
	if first < 0 || d.style().MaxTables == 1 {
		return nil
	}
	e := d.placed[first]
	area, found, err := d.Home(ctx, e)
	if !found {
		return err
	}
	var tasks []runner.Task
	for mark := range tables {
		use := func(cells *freq.Cells) error {
			if !slices.Equal(cells.Dimensions[0].Ints, []int64{int64(mark + 1)}) {
				return fault.New(fault.Engine, "RedEngine did not return a program's tables in their order")
			}
			return cells.CheckTotal(d.Records(area, e))
		}
		task := runner.Task{Tabulation: spc.Freq(spc.Constant(e, mark+1)), Subject: "the count of " + e.Name, Use: use}
		tasks = append(tasks, task)
	}
	return d.Diagnose(ctx, area, e, d.Runner.Run(ctx, d.Select(area), tasks...))
}
