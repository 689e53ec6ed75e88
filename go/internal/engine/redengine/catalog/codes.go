package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// mostPadding is how many characters in all may be missing from a code before rxdb stops looking for it.
const mostPadding = 4

// proveCodes selects one area of a new level. The engine drops the padding of stored codes,
// so a code is right only once it has selected its area, which also proves those of the levels above.
func (d *discovery) proveCodes(ctx context.Context, e *schema.Entity, fullCodes bool) error {
	l := d.of[e].Level
	needsEscaping := func(code string) bool { return !spc.Quotable(code) }
	if len(l.codes) == 0 || slices.ContainsFunc(l.codes, needsEscaping) {
		return nil
	}
	unproved := []*schema.Entity{e}
	if !fullCodes {
		d.unproved[e] = nil
		unproved = slices.DeleteFunc(e.Path(), d.isProved)
	}
	area := d.tellingArea(e)
	selects, err := d.findPadding(ctx, area, unproved)
	if _, fatal := runner.Passed(err); fatal != nil {
		return fatal
	}
	selectedBefore := d.Capabilities[engine.Selection]
	if !selects {
		if err == nil && !fullCodes {
			d.unproved[e] = fmt.Errorf("the code %q selects nothing, however it is padded", d.code(area))
		}
		d.selectionFailure = cmp.Or(err, errors.New("SELECTION did not yield the area that it named"))
		d.Capabilities[engine.Selection] = selectedBefore
		return nil
	}
	l.Selectable = true
	for _, level := range e.Path() {
		delete(d.unproved, level)
	}
	if selectedBefore {
		return nil
	}
	d.Capabilities[engine.Selection] = true
	again := d.selectionTask(area)
	return d.Runner.Run(ctx, d.Select(area), again, again) // finds an engine that selects for one table only
}

func (d *discovery) isProved(level *schema.Entity) bool {
	_, unproved := d.unproved[level]
	return !unproved
}

// tellingArea is the last in whose code no level is zero, since the padding of a zero could be the next level's.
func (d *discovery) tellingArea(e *schema.Entity) Area {
	areas := Each(e, d.Under(d.Whole(), e))
	for _, area := range slices.Backward(areas) {
		isZero := func(level *schema.Entity) bool {
			return strings.Trim(d.of[level].Level.Local[d.Above(area, level).Row], "0") == ""
		}
		if !slices.ContainsFunc(e.Path()[1:], isZero) {
			return area
		}
	}
	return areas[len(areas)-1]
}

// findPadding widens some levels, least first, until an area's code selects it. If none does, they stay as they were.
func (d *discovery) findPadding(ctx context.Context, area Area, levels []*schema.Entity) (bool, error) {
	widen := func(extra []int, sign int) {
		for i, level := range levels {
			d.of[level].Level.Width += sign * extra[i]
		}
		d.spell(levels[0])
	}
	for total := range mostPadding + 1 {
		for _, extra := range shares(total, len(levels)) {
			widen(extra, +1)
			err := d.Runner.Run(ctx, d.Select(area), d.selectionTask(area))
			if err == nil {
				return true, nil
			}
			widen(extra, -1)
			if runner.Rejected(err) || !runner.Refused(err) {
				return false, err
			}
		}
	}
	return false, nil
}

// shares lists the ways to share out a total among so many.
func shares(total, among int) (ways [][]int) {
	if among == 1 {
		return [][]int{{total}}
	}
	for first := range total + 1 {
		for _, rest := range shares(total-first, among-1) {
			ways = append(ways, append([]int{first}, rest...))
		}
	}
	return ways
}

// selectionTask passes if the selection yields this area and no other.
func (d *discovery) selectionTask(area Area) runner.Task {
	key := d.KeyOf(d.style(), area.Level, area.Level, d.Whole())
	return runner.Task{
		Tabulation: spc.Freq(key.Terms...),
		Subject:    "the code of " + area.Level.Name,
		Use: func(cells *freq.Cells) error {
			if err := cells.CheckTotal(1); err != nil {
				return err
			}
			_, err := key.RowAmong(area.Span(), cells, 0, 0)
			return err
		},
	}
}

// requireSelection fails if the engine was asked to select areas, and did at no level. Only records need that.
func (d *discovery) requireSelection() error {
	if d.selectionFailure == nil || d.Capabilities[engine.Selection] {
		return nil
	}
	return d.Missing(engine.Selection, d.selectionFailure)
}

// requireProvedCodes refuses a composed code that selected nothing, and a number whose width nothing has shown.
func (d *discovery) requireProvedCodes() error {
	for _, e := range d.placed {
		cause := d.unproved[e]
		if cause == nil && !d.isProved(e) && d.of[e].Level.Numeric {
			cause = errors.New("they are numbers, and no selection shows how many digits they have")
		}
		if cause != nil {
			return d.Missing(engine.Cmpcode, fmt.Errorf("without it the codes of %s are in doubt: %w", e.Name, cause))
		}
	}
	return nil
}
