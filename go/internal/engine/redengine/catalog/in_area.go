package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// testArea counts e by the areas of a level, in ever larger probe areas, until the counts prove something.
func (d *discovery) testArea(ctx context.Context, e, level *schema.Entity) (verdict, error) {
	probes := d.probeAreas(level)
	if e.Selectable {
		probes = []Area{d.Whole()} // it is about to be listed in full
	}
	outcome := alone
	hasRecords := false
	for _, probe := range probes {
		total, err := d.tally(ctx, probe, e)
		if runner.Thrown(err) && !probe.Level.IsRoot() { // perhaps for being empty
			continue
		}
		if err != nil {
			return no, cannotRead(err)
		}
		counts, answer, err := d.countByCandidate(ctx, total, level)
		if err != nil || answer <= no {
			return answer, err
		}
		if total.records == 0 {
			continue
		}
		hasRecords = true
		answer, err = d.judge(ctx, total, level, counts)
		if answer == yes && !e.Selectable && !slices.Contains(d.placed, e) {
			e.Parent = level
			d.keepCounts(probe, e, counts)
		}
		if err != nil || answer == no || answer == yes {
			return answer, err
		}
		outcome = answer // each probe sees more than the last
	}
	if !hasRecords {
		return d.testEmpty(ctx, e, level)
	}
	return outcome, nil
}

// countByCandidate tells a reference that the engine will not follow from a table that is too large for it.
func (d *discovery) countByCandidate(ctx context.Context, total tally, level *schema.Entity) ([]int32, verdict, error) {
	key := d.WitnessedKey(d.style(), total.entity, level, total.area)
	counts, err := d.byKey(ctx, total, key)
	switch {
	case err == nil, total.records == 0 && runner.Thrown(err):
		return counts, alone, nil
	case errors.Is(err, freq.ErrMiscount) && !total.entity.Selectable:
		return nil, no, freq.Altered(err)
	case !runner.Refused(err):
		return nil, no, err
	case !runner.Rejected(err) && !runner.Thrown(err):
		return nil, no, nil
	case codeVariable(level) == nil || len(key.stored) == 1:
		return nil, refusal(err), nil
	}
	smallest := spc.Freq(total.term, spc.Stored(codeVariable(level)))
	_, err = d.Runner.Cells(ctx, d.Select(total.area), "the link to "+level.Name, smallest)
	if passed, fatal := runner.Passed(err); !passed {
		return nil, refusal(err), fatal
	}
	if counts, err = d.byArea(ctx, total, level); err != nil {
		total.entity.Parent = cmp.Or(d.given[total.entity], level)
	}
	return counts, alone, cannotRead(err)
}

// judge looks for two areas of one parent that both have records, which no reference to another branch gives.
// Failing that, it selects one that has and its neighbour: another branch is the same from both.
func (d *discovery) judge(ctx context.Context, total tally, level *schema.Entity, counts []int32) (verdict, error) {
	rows := d.Under(total.area, level)
	isEmpty := func(a Area) bool { return counts[a.Row-rows.Lo] == 0 }
	inhabited := slices.DeleteFunc(Each(level, rows), isEmpty)
	for i, area := range inhabited[1:] {
		if d.siblings(area) == d.siblings(inhabited[i]) {
			return yes, nil
		}
	}
	for _, area := range inhabited {
		for _, neighbour := range Each(level, d.siblings(area)) {
			if neighbour != area {
				seemedEmpty := column.Covers([]column.Span{rows}, neighbour.Span())
				return d.selectApart(ctx, total.entity, area, neighbour, seemedEmpty)
			}
		}
	}
	return alone, nil
}

func (d *discovery) selectApart(
	ctx context.Context, e *schema.Entity, inhabited, neighbour Area, seemedEmpty bool,
) (verdict, error) {
	var records [2]int
	for i, area := range []Area{inhabited, neighbour} {
		selected, found := d.selectableWithin(area)
		if !found {
			return suspect, nil
		}
		total, err := d.tally(ctx, selected, e)
		if err != nil && !runner.Thrown(err) {
			return no, cannotRead(err)
		}
		records[i] = total.records
	}
	switch {
	case records[0] != records[1]:
		return yes, nil
	case records[0] > 0 && seemedEmpty, records[0] == 0 && d.Selectable(inhabited.Level):
		return no, nil
	}
	return suspect, nil
}

// selectableWithin is an area itself, or else the first within it that can be selected.
func (d *discovery) selectableWithin(area Area) (Area, bool) {
	for _, level := range d.placed {
		if d.Selectable(level) && area.Level.Contains(level) && d.Under(area, level).Len() > 0 {
			return Area{Level: level, Row: d.Under(area, level).Lo}, true
		}
	}
	return area, false
}
