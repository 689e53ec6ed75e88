package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// listedArea is one cell of a level's listing.
type listedArea struct {
	parent int
	// number only puts areas in order: it may have gaps, or run on from one parent to the next.
	number int64
	local  string
}

// listing is one way of asking for the areas of an entity, and what came of it.
type listing struct {
	*Catalog
	entity *schema.Entity
	total  int

	parentKey           Key
	fullCodes, numbered bool
	codeSize            int

	areas []listedArea
	// whyNot says why the codes do not identify the rows.
	whyNot string
}

var (
	errCodesCut     = errors.New("the codes may have been cut short")
	errCountedTwice = errors.New("an area is counted more than once")
	errSpecialCode  = errors.New("without it the engine hides an area's code")
)

// listAreas makes a selectable entity an area entity, or says why its codes do not identify its rows.
func (d *discovery) listAreas(ctx context.Context, e *schema.Entity) (whyNot string, err error) {
	if e.Parent.IsRecord() {
		return "its parent " + e.Parent.Name + " is not an area", nil
	}
	counted, err := d.tally(ctx, d.Whole(), e)
	if err != nil {
		return "", cannotRead(err)
	}
	l := &listing{Catalog: d.Catalog, entity: e, total: counted.records, codeSize: observedCodeSize}
	err = l.askSomehow(ctx)
	switch {
	case errors.Is(err, errSpecialCode):
		// Taking the entity for records would give other keys than the code, which is there, gives.
		return "", d.Missing(engine.Cmpcode, err)
	case errors.Is(err, freq.ErrMiscount):
		return "", freq.Altered(err)
	case err != nil:
		return "", cannotRead(err)
	case !l.fullCodes && codeVariable(e) == nil:
		return "it has no code variable", d.requireCodeVariables(e)
	case l.whyNot != "":
		return l.whyNot, nil
	}
	d.setLevel(e, l.level())
	return "", d.proveCodes(ctx, e, l.fullCodes)
}

// requireCodeVariables fails for an engine that names none at all, since then it may only be hiding that of e.
func (d *discovery) requireCodeVariables(e *schema.Entity) error {
	if d.engineNamesCodes || d.userNamesCode(e) {
		return nil
	}
	var blanks []string
	for _, other := range d.listed[1:] {
		if other.Selectable {
			blanks = append(blanks, fmt.Sprintf("%q: %q", other.Name, cmp.Or(other.CodeVariable, "VARIABLE")))
		}
	}
	const format = "this RedEngine neither gives the codes of %s through @cmpcode nor names their variable. " +
		"Name each level's code variable, or none for a level that has no codes: `area_codes={%s}`"
	return fault.New(fault.MissingCapability, format, e.Name, strings.Join(blanks, ", "))
}

// askSomehow gives up the areas' numbers before their full codes, and takes the numbers up again after those.
func (l *listing) askSomehow(ctx context.Context) error {
	ladder := l.Runner.Ladder
	mayBeNumbers := func(err error) bool {
		return !errors.Is(err, errCountedTwice) && !errors.Is(err, errSpecialCode)
	}
	unnumbered := fallback.CodeOrder.Only(mayBeNumbers)
	if l.entity.Parent.IsRoot() {
		unnumbered = fallback.TopCodeOrder.Only(mayBeNumbers)
	}
	ask := func(style fallback.Style) error {
		err := l.ask(ctx, style)
		if errors.Is(err, errCodesCut) {
			l.codeSize = largestCodeSize
			return l.ask(ctx, style)
		}
		return err
	}
	return ladder.Try(ladder.Style(), fallback.Steps(fallback.StoredCodes), func(style fallback.Style) error {
		return ladder.Try(style, fallback.Steps(unnumbered), ask)
	})
}

// ask runs a FREQ of the parent's key by the area's own code by its number.
func (l *listing) ask(ctx context.Context, style fallback.Style) error {
	e := l.entity
	l.fullCodes = !style.StoredCodes
	l.numbered = !style.CodeOrder
	if e.Parent.IsRoot() {
		l.numbered = !style.TopCodeOrder
	}
	code := spc.Cmpcode(e, e, l.codeSize)
	if !l.fullCodes {
		if codeVariable(e) == nil {
			return nil
		}
		code = spc.Stored(codeVariable(e))
	}
	l.parentKey = l.KeyOf(style, e, e.Parent, l.Whole())
	terms := append(slices.Clone(l.parentKey.Terms), code)
	if l.numbered {
		terms = append(terms, spc.Number(e, e.Parent))
	}
	task := runner.Task{Tabulation: spc.Freq(terms...), Subject: "the areas of " + e.Name, Use: l.use}
	if err := l.Runner.Run(ctx, spc.Selection{}, task); err != nil || l.whyNot == "" {
		return err
	}
	// No later check could tell a damaged table from codes that are really at fault.
	return l.Runner.Confirm(ctx, spc.Selection{}, task)
}

func (l *listing) use(cells *freq.Cells) error {
	if err := cells.CheckTotal(l.total); err != nil {
		return err
	}
	// A listing has a count of 1 for each area, which is the first thing that disclosure control would change.
	isFirstLevel := len(l.placed) == 2
	if isFirstLevel && !slices.Contains(cells.Counts, 1) {
		return freq.Miscount("none of the areas has a count of 1")
	}
	l.areas = nil
	l.whyNot = ""
	listed := map[listedArea]bool{}
	for cell, count := range cells.Counts {
		area, err := l.areaAt(cells, cell)
		name := listedArea{parent: area.parent, local: area.local}
		switch {
		case err != nil:
			return err
		case area.local == "":
			l.whyNot = "one of its codes is blank"
		case count != 1 && l.numbered:
			return fault.New(fault.Validation, "%w: %w", freq.ErrMiscount, errCountedTwice)
		case count != 1 || listed[name]:
			l.whyNot = fmt.Sprintf("code %q repeats within one %s", area.local, l.entity.Parent.Name)
		}
		listed[name] = true
		l.areas = append(l.areas, area)
	}
	return nil
}

func (l *listing) areaAt(cells *freq.Cells, cell int) (area listedArea, err error) {
	codeAt := len(l.parentKey.Terms)
	codes := &cells.Dimensions[codeAt]
	if codes.State(cell) != column.Valid {
		if codes.Type != column.Text {
			err = fault.New(fault.Identity, "%w that is declared %s", errSpecialCode, codes.Describe(cell))
		}
		return area, err
	}
	area.local = codes.Format(cell)
	if l.fullCodes && len(area.local) >= l.codeSize && l.codeSize < largestCodeSize {
		return area, errCodesCut
	}
	if area.parent, err = l.parentKey.Row(cells, 0, cell); err != nil {
		return area, err
	}
	if l.numbered {
		area.number = cells.Dimensions[codeAt+1].Ints[cell]
	}
	if l.fullCodes {
		area.local, err = l.withoutPrefix(area)
	}
	return area, err
}

// withoutPrefix takes the parent's code off a full code, whether or not the engine kept its padding.
func (l *listing) withoutPrefix(area listedArea) (string, error) {
	parent := l.code(Area{Level: l.entity.Parent, Row: area.parent})
	for _, prefix := range []string{parent, strings.TrimRight(parent, " ")} {
		if local, ok := strings.CutPrefix(area.local, prefix); ok {
			return local, nil
		}
	}
	return "", fault.New(fault.Identity, "the code %q does not begin with its parent's, %q", area.local, parent)
}

// level puts the areas in order. Without their numbers, the order of their codes stands in for the source's.
func (l *listing) level() *level {
	v := codeVariable(l.entity)
	out := &level{
		Numeric:       v != nil && v.Kind != schema.String,
		LongCodes:     l.codeSize == largestCodeSize,
		InSourceOrder: l.numbered,
	}
	for _, area := range l.areas {
		out.Width = max(out.Width, utf8.RuneCountInString(area.local))
	}
	slices.SortFunc(l.areas, func(a, b listedArea) int {
		byPlace := cmp.Or(cmp.Compare(a.parent, b.parent), cmp.Compare(a.number, b.number))
		return cmp.Or(byPlace, strings.Compare(out.pad(a.local), out.pad(b.local)))
	})
	counts := make([]uint32, l.Rows(l.entity.Parent)+1)
	for _, area := range l.areas {
		counts[area.parent+1]++
		out.Local = append(out.Local, area.local)
	}
	out.Firsts = Accumulate(counts)
	return out
}
