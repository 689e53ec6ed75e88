package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	// observedCodeSize is the SIZE with which @cmpcode is known to run.
	observedCodeSize = 16
	// largestCodeSize is tried if codes may have been cut.
	largestCodeSize = 255
)

// listedArea is one cell of a level's listing.
type listedArea struct {
	parent     int
	number     int64 // within the parent
	key, local string
}

// listAreas lists the rows of a selectable entity, or says why its codes do not identify them.
func (c *Catalog) listAreas(ctx context.Context, e *schema.Entity) (whyNot string, err error) {
	if e.Parent.IsRecord() {
		return "its parent " + e.Parent.Name + " is not an area", nil
	}
	if err := c.probeCmpcode(ctx, e); err != nil {
		return "", err
	}
	if e.CodeVariable == "" && !c.Capabilities[engine.Cmpcode] {
		return "it has no code variable", nil
	}
	areas, whyNot, err := c.askAreas(ctx, e)
	if err != nil || whyNot != "" {
		return whyNot, err
	}
	// Where the engine cannot number the top level, the order of its codes stands in for the source's.
	slices.SortFunc(areas, func(a, b listedArea) int {
		return cmp.Or(
			cmp.Compare(a.parent, b.parent),
			cmp.Compare(a.number, b.number),
			strings.Compare(a.local, b.local),
		)
	})
	if whyNot, err := c.addLevel(e, areas); err != nil || whyNot != "" {
		return whyNot, err
	}
	return "", c.probeSelection(ctx, e)
}

// addLevel makes e an area entity with these rows, which are in source order, unless a code repeats.
func (c *Catalog) addLevel(e *schema.Entity, areas []listedArea) (whyNot string, err error) {
	l := &level{rowOf: map[string]int{}}
	counts := make([]uint32, c.Rows(e.Parent)+1)
	parentCodes := c.levels[e.Parent].codes
	for row, area := range areas {
		if _, repeated := l.rowOf[area.key]; repeated {
			return codeRepeats(e, area), nil
		}
		counts[area.parent+1]++
		if c.CanNumberWithin(e.Parent) && area.number != int64(counts[area.parent+1]) {
			return "", fault.New(fault.Identity, "RedEngine does not number the areas of %s from 1 within each %s",
				e.Name, e.Parent.Name)
		}
		l.rowOf[area.key] = row
		l.local = append(l.local, area.local)
		l.codes = append(l.codes, parentCodes[area.parent]+area.local)
	}
	c.levels[e] = l
	c.firsts[e] = Accumulate(counts)
	e.Area = true
	return "", nil
}

func codeRepeats(e *schema.Entity, area listedArea) string {
	return fmt.Sprintf("code %q repeats within one %s", area.local, e.Parent.Name)
}

// askAreas runs a FREQ of the parent's key by the area's own code by its number.
func (c *Catalog) askAreas(ctx context.Context, e *schema.Entity) (areas []listedArea, whyNot string, err error) {
	terms := c.KeyTerms(e.Parent, e)
	codeAt := len(terms)
	ownKey := c.KeyTerms(e, e)
	terms = append(terms, ownKey[len(ownKey)-1])
	numbered := c.CanNumberWithin(e.Parent)
	if numbered {
		terms = append(terms, spc.Number(e, e.Parent))
	}
	cells, err := c.Runner.Cells(ctx, spc.Selection{}, "the areas of "+e.Name, spc.Freq(terms...))
	if err != nil {
		return nil, "", err
	}
	if err := cells.CheckTotal(c.Rows(e)); err != nil {
		return nil, "", fault.New(fault.Validation, "listing the areas of %s: %w", e.Name, err)
	}
	codes := &cells.Dimensions[codeAt]
	fullCodes := c.Capabilities[engine.Cmpcode]
	for cell, count := range cells.Counts {
		area := listedArea{local: codes.Format(cell)}
		mayBeCut := fullCodes && len(area.local) >= c.codeSize
		if mayBeCut && c.codeSize < largestCodeSize {
			c.codeSize = largestCodeSize
			return c.askAreas(ctx, e)
		}
		if area.parent, err = c.RowAt(e.Parent, cells, 0, cell); err != nil {
			return nil, "", err
		}
		area.key = c.keyAt(e, cells, 0, cell)
		if fullCodes {
			area.key = area.local
			area.local = withoutPrefix(area.key, c.levels[e.Parent].codes[area.parent])
		}
		switch {
		case codes.State(cell) != column.Valid && codes.Type != column.Text:
			// Taking the entity for records would give other keys than the code, which is there, gives.
			const cause = "without it the engine hides a code of %s that is declared %s"
			return nil, "", Missing(engine.Cmpcode, fmt.Errorf(cause, e.Name, codes.Describe(cell)))
		case codes.State(cell) != column.Valid || area.local == "":
			return nil, "one of its codes is blank", nil
		case count != 1 && numbered:
			return nil, "", freq.Altered("an area of %s has count %d and not 1", e.Name, count)
		case count != 1:
			return nil, codeRepeats(e, area), nil
		case numbered:
			area.number = cells.Dimensions[codeAt+1].Ints[cell]
		}
		areas = append(areas, area)
	}
	padCodes(areas, codes.Type)
	return areas, "", nil
}

// padCodes gives each code the full width that the engine drops: text with spaces, and numbers with zeros.
func padCodes(areas []listedArea, codeType column.Type) {
	width := 0
	for _, area := range areas {
		width = max(width, utf8.RuneCountInString(area.local))
	}
	for i, area := range areas {
		lacking := width - utf8.RuneCountInString(area.local)
		if codeType == column.Text {
			areas[i].local = area.local + strings.Repeat(" ", lacking)
		} else {
			areas[i].local = strings.Repeat("0", lacking) + area.local
		}
	}
}

// withoutPrefix removes the parent's code, whether or not the engine kept its padding.
func withoutPrefix(code, parent string) string {
	if local, ok := strings.CutPrefix(code, parent); ok {
		return local
	}
	return strings.TrimPrefix(code, strings.TrimRight(parent, " "))
}

// countRecords counts a record entity in every area of its scope, with one scan of the database.
func (c *Catalog) countRecords(ctx context.Context, e *schema.Entity) error {
	scope := e.Scope()
	firsts := make([]uint32, c.Rows(scope)+1)
	if scope.IsRoot() {
		firsts[1] = uint32(c.Rows(e))
	} else if c.Rows(e) > 0 {
		terms := append([]spc.Term{spc.Constant(e, 1)}, c.KeyTerms(scope, e)...)
		subject := "the count of " + e.Name + " by " + scope.Name
		cells, err := c.Runner.Cells(ctx, spc.Selection{}, subject, spc.Freq(terms...))
		if err != nil {
			return err
		}
		if err := cells.CheckTotal(c.Rows(e)); err != nil {
			return fault.New(fault.Validation, "counting %s by %s: %w", e.Name, scope.Name, err)
		}
		for cell, count := range cells.Counts {
			row, err := c.RowAt(scope, cells, 1, cell)
			if err != nil {
				return err
			}
			firsts[row+1] += uint32(count)
		}
	}
	c.firsts[e] = Accumulate(firsts)
	return nil
}

// Accumulate turns counts, which follow a leading zero, into offsets.
func Accumulate(counts []uint32) []uint32 {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
	return counts
}
