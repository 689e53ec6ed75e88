package totals

import (
	"fmt"
	"slices"
	"strings"
)

// group is the rows of one place: its own, and those that split it.
type group struct {
	*line         // the first
	lines []*line // all of them
	whole *line   // the row with the place's own counts, if there is one
	parts []*line
	sum   tally  // the place's counts
	fault error  // why sum cannot be trusted
	skip  string // why the place is not compared
	index int    // among the groups
}

func (g *group) add(l *line) {
	g.lines = append(g.lines, l)
	switch {
	case l.isPart():
		g.parts = append(g.parts, l)
	case g.whole == nil && l.filledIn:
		g.whole = l
	}
}

// continues reports whether the next row says more about the same place.
func (g *group) continues(l *line) bool {
	sameUpper := l.upper == nil || g.upper != nil && *l.upper == *g.upper
	samePlace := l.code != "" && l.code == g.code || l.code == "" && sameUpper
	newName := slices.ContainsFunc(l.labels, func(other label) bool {
		return other.isName() && !slices.Contains(g.labels, other)
	})
	switch {
	case !samePlace || newName:
		return false
	case l.isPart():
		return true
	case !l.hasLabel(totalLabel):
		return l.code != "" && g.whole == nil && len(g.parts) > 0
	case g.whole != nil:
		return g.whole.counts.agrees(l.counts)
	}
	// After the parts, a total without a code may be a wider one. Only the other areas can tell.
	return l.code != "" || len(g.parts) == 0
}

func groupLines(lines []*line) (groups []*group) {
	var last *group
	byCode := map[string]*group{}
	for _, l := range lines {
		earlier := byCode[l.code]
		switch {
		case last != nil && last.continues(l):
		case earlier != nil && earlier.continues(l) && (l.isPart() || earlier.whole == nil):
			last = earlier // the table is sorted by part
		default:
			last = &group{line: l, index: len(groups)}
			groups = append(groups, last)
		}
		last.add(l)
		if last.code != "" {
			byCode[last.code] = last
		}
	}
	for _, g := range groups {
		g.findUnnamedTotal()
		g.addUp()
	}
	return groups
}

// findUnnamedTotal takes a first row that is the sum of the sexes for their total, whatever it is called.
func (g *group) findUnnamedTotal() {
	if g.whole != nil || len(g.parts) < 3 {
		return
	}
	first := g.parts[0]
	// H or 1 may be the men, who can be as many as the rest.
	mayBeTotal := func(l label) bool {
		unknown := l.kind == sexLabel && kindOfLabel(l.text) != sexLabel
		return unknown && (len(l.text) > 3 || l.text == "0" || l.text == "t")
	}
	var rest tally
	for _, l := range g.parts[1:] {
		rest = rest.plus(l.counts)
	}
	if slices.ContainsFunc(first.labels, mayBeTotal) && rest.agrees(first.counts) {
		g.whole = first
		g.parts = g.parts[1:]
	}
}

// split is the rows that divide a place in one way: by sex, or by sex and age together.
type split struct {
	first   *line
	sum     tally
	known   bool // its labels are of sex, zone or age
	labels  map[string]bool
	repeats bool
}

func (g *group) splits() (splits []*split) {
	byKinds := map[string]*split{}
	var above []label
	for _, l := range g.parts {
		labels := partLabels(l, above)
		above = labels
		var kinds, texts string
		for _, part := range labels {
			kinds += fmt.Sprint(part.kind, " ")
			texts += part.text + "|"
		}
		s := byKinds[kinds]
		if s == nil {
			known := slices.ContainsFunc(labels, func(part label) bool { return part.kind != otherPartLabel })
			s = &split{first: l, known: known, labels: map[string]bool{}}
			byKinds[kinds] = s
			splits = append(splits, s)
		}
		s.sum = s.sum.plus(l.counts)
		s.repeats = s.repeats || s.labels[texts]
		s.labels[texts] = true
	}
	return splits
}

// partLabels completes a row from the one above: blanks on the left repeat it, and "Sin dato" is of its kind.
func partLabels(l *line, above []label) (labels []label) {
	own := slices.DeleteFunc(slices.Clone(l.labels), func(other label) bool { return !other.isPart() })
	for _, part := range above {
		if part.column < own[0].column && l.cell(part.column) == "" {
			labels = append(labels, part)
		}
		for i := range own {
			if own[i].column == part.column && own[i].kind == otherPartLabel {
				own[i].kind = part.kind
			}
		}
	}
	return append(labels, own...)
}

// addUp takes the place's own counts or, failing those, the sum of its parts. The dataset has no say in it.
func (g *group) addUp() {
	splits := slices.DeleteFunc(g.splits(), func(s *split) bool { return !s.sum.isReadable() })
	switch {
	case g.whole != nil:
		g.sum = g.whole.counts
		return
	case len(splits) == 0:
		g.sum = g.counts
		return
	}
	g.sum = splits[0].sum
	for _, s := range splits[1:] {
		if !s.sum.agrees(g.sum) {
			g.fault = s.first.refuse("starts parts that do not add up to the same as those from row %d; "+
				"give the area a row with its total", splits[0].first.number)
		}
	}
	if !slices.ContainsFunc(splits, func(s *split) bool { return !s.repeats }) {
		g.fault = g.refuse("starts parts of which one is repeated; give the area a row with its total")
	}
}

// strays lists the rows that look like parts, but that the place's own counts cannot hold.
func (g *group) strays() (strays []*line) {
	if g.whole == nil {
		return nil
	}
	for _, l := range g.parts {
		if l.counts.exceeds(g.sum) {
			return []*line{l}
		}
	}
	for _, s := range g.splits() {
		if !s.known && s.sum.isPositive() && !s.sum.agrees(g.sum) {
			strays = append(strays, s.first)
		}
	}
	return strays
}

// foldSubdivisions skips the rows after an area that add up to it, whatever they are called.
func foldSubdivisions(groups []*group, l *level) {
	for i, area := range groups {
		if area.skip != "" || !l.present[area.code] {
			continue
		}
		var sum tally
		for n, next := range groups[i+1:] {
			sum = sum.plus(next.sum)
			if !next.mayLieIn(area, l) || sum.exceeds(area.sum) {
				break
			}
			if n > 0 && sum.agrees(area.sum) {
				for _, part := range groups[i+1 : i+n+2] {
					part.skip = reasonPart
				}
			}
		}
	}
}

func (g *group) mayLieIn(area *group, l *level) bool {
	if g.code == "" || g.code == area.code {
		return g.hasLabel(nameLabel) && !slices.Equal(g.labels, area.labels) && !g.saysTotal()
	}
	return len(g.code) > l.width && extends(g.code, area.code)
}

// extends reports whether a code is another with more digits, though either may have lost its leading zeros.
func extends(code, prefix string) bool {
	return strings.HasPrefix(strings.TrimLeft(code, "0"), strings.TrimLeft(prefix, "0")) && !isZeros(prefix)
}
