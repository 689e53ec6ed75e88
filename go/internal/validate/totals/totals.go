package totals

import (
	"cmp"
	"fmt"
	"slices"

	"rxdb/go/internal/base/fault"
)

// Why a row is skipped.
const (
	reasonTitle      = "title"
	reasonNote       = "note"
	reasonTotal      = "total of other rows"
	reasonOtherTotal = "total that is not the sum of the areas"
	reasonPart       = "part of an area"
	reasonAdded      = "part added into its area"
	reasonUsed       = "used" // as another group's total, so it is not listed
)

// totals is the published side of the comparison.
type totals struct {
	*publishedTable
	order       []string         // of the codes in the file
	counts      map[string]tally // by code
	skipped     []Row
	unexplained []Row
	uncoded     error // about the first unexplained row that names no area
}

func (t *publishedTable) totals() (*totals, error) {
	out := &totals{publishedTable: t, counts: map[string]tally{}, skipped: []Row{}, unexplained: []Row{}}
	lines, notes := t.readLines()
	out.skip(reasonTitle, t.rows[:t.start]...)
	out.skip(reasonNote, notes...)
	groups := groupLines(lines)
	foldSubdivisions(groups, t.level)
	areas, unexplained := t.sortGroups(groups)
	for _, g := range areas {
		err := out.addArea(g)
		if err != nil {
			return nil, err
		}
	}
	if len(out.order) == 0 {
		return nil, fault.New(fault.Usage, "there are no areas under the header %s", t.header)
	}
	for _, g := range unexplained {
		out.addUnexplained(g)
	}
	for _, g := range groups {
		if g.skip == "" || g.skip == reasonUsed {
			continue
		}
		for _, l := range g.lines {
			out.skip(g.skip, l.row)
		}
	}
	byNumber := func(a, b Row) int { return a.Number - b.Number }
	slices.SortFunc(out.skipped, byNumber)
	slices.SortFunc(out.unexplained, byNumber)
	return out, nil
}

func (t *totals) skip(reason string, rows ...row) {
	for _, r := range rows {
		t.skipped = append(t.skipped, r.listed(reason))
	}
}

func (t *totals) addArea(g *group) error {
	code := cmp.Or(g.code, g.cell(t.codes.index))
	if g.fault != nil {
		return g.fault
	}
	compared := []*line{cmp.Or(g.whole, g.line)}
	reason := reasonPart
	if g.whole == nil && len(g.parts) > 0 {
		compared = g.parts
		reason = reasonAdded
	}
	for _, l := range compared {
		err := t.checkNumbers(l, g.sum)
		if err != nil {
			return err
		}
	}
	if t.counts[code] != nil {
		return g.refuse("repeats the code %s; give each %s one row, under its full code or beside its parents' codes, "+
			"or say in a column what each row is a part of", code, t.level.entity.Name)
	}
	t.order = append(t.order, code)
	t.counts[code] = g.sum
	strays := g.strays()
	for _, l := range g.lines {
		switch {
		case slices.Contains(strays, l):
			why := fmt.Sprintf("is under %s %s, but does not fit its counts as a part", t.level.entity.Name, code)
			t.unexplained = append(t.unexplained, l.listed(why))
		case l != g.whole && len(g.lines) > 1:
			t.skip(reason, l.row)
		}
	}
	return nil
}

func (t *totals) addUnexplained(g *group) {
	l := cmp.Or(g.whole, g.line)
	if g.code != "" || g.upper != nil {
		t.unexplained = append(t.unexplained, l.listed("is for a higher area, but is not the sum of the rows in it"))
		return
	}
	why := fmt.Sprintf("has counts but no code under %q, and neither totals nor splits the rows beside it",
		t.headings[t.codes.index].text)
	t.unexplained = append(t.unexplained, l.listed(why))
	if t.uncoded == nil {
		t.uncoded = l.refuse("%s", why)
	}
}
