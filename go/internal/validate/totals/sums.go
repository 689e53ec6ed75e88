package totals

import (
	"cmp"
	"slices"
	"strings"
)

// sorter tells the areas from the rows that total them. It goes by the table's own arithmetic, never by the
// dataset's counts, so that a wrong count cannot make its row look like something else.
type sorter struct {
	*publishedTable
	groups []*group
	areas  []*group
	sums   map[place]tally // of the areas
}

// sortGroups gives each total a reason to be skipped. It returns the areas, and the groups that are neither.
func (t *publishedTable) sortGroups(groups []*group) (areas, unexplained []*group) {
	s := &sorter{publishedTable: t, groups: groups, sums: map[place]tally{}}
	byCode := map[string][]*group{}
	var doubtful, uncoded []*group
	for _, g := range groups {
		switch {
		case g.skip != "":
		case g.code == "":
			uncoded = append(uncoded, g)
		default:
			byCode[g.code] = append(byCode[g.code], g)
		}
	}
	var shared [][]*group
	for _, g := range groups {
		same := byCode[g.code]
		switch {
		case g.skip != "" || g.code == "":
		case !t.level.present[g.code]:
			doubtful = append(doubtful, g)
		case len(same) == 1:
			s.accept(g)
		case g == same[0]:
			shared = append(shared, same)
		}
	}
	// Zeros come last, since the nation's sum needs all the rest.
	slices.SortFunc(shared, func(a, b []*group) int { return cmp.Compare(b[0].code, a[0].code) })
	doubtful = s.acceptUnknown(doubtful)
	for _, same := range shared {
		s.acceptOneOf(same)
	}
	slices.SortFunc(s.areas, byPosition)
	var unknown []*group
	for _, g := range append(doubtful, uncoded...) {
		g.skip = s.explain(g)
		switch {
		case g.skip != "":
		case s.isUnknownArea(g):
			unknown = append(unknown, g)
		default:
			unexplained = append(unexplained, g)
		}
	}
	areas = append(s.areas, unknown...)
	slices.SortFunc(areas, byPosition)
	return areas, unexplained
}

func byPosition(a, b *group) int { return a.index - b.index }

func (s *sorter) accept(g *group) {
	s.areas = append(s.areas, g)
	for _, p := range s.placesAround(g.code) {
		s.sums[p] = s.sums[p].plus(g.sum)
	}
}

// placesAround lists the higher areas that hold an area, nearest first and the nation last.
func (s *sorter) placesAround(code string) (places []place) {
	for _, l := range s.upperLevels {
		places = append(places, place{l, code[:min(len(code), l.width)]})
	}
	return append(places, place{})
}

// readings lists the higher areas that a row's code may stand for: 02 or 02000 for a province, 0 for the nation.
func (s *sorter) readings(g *group) (places []place) {
	code := g.code
	if code == "" && g.upper != nil {
		code = g.upper.code
		places = append(places, *g.upper)
	}
	for _, l := range s.upperLevels {
		if len(code) > l.width && isZeros(code[l.width:]) {
			places = append(places, place{l, code[:l.width]})
		}
		short := restoreCode(g.cell(s.codes.index), l.width)
		if g.code != "" && s.codes.parent == nil && len(short) == l.width {
			places = append(places, place{l, short})
		}
	}
	if isZeros(code) {
		places = append(places, place{})
	}
	return places
}

// acceptUnknown takes as areas the codes that the dataset lacks and that nothing marks as a total. It returns the rest.
func (s *sorter) acceptUnknown(groups []*group) (doubtful []*group) {
	first := slices.IndexFunc(s.groups, func(g *group) bool { return g.sum.isReadable() })
	for _, g := range groups {
		heads := g.index+1 < len(s.groups) && extends(s.groups[g.index+1].code, g.code)
		if len(s.readings(g)) > 0 || g.saysTotal() || g.index == first || heads {
			doubtful = append(doubtful, g)
		} else {
			s.accept(g)
		}
	}
	return doubtful
}

// acceptOneOf settles a code that is both an area's and, as written, a higher one's: 0 for Asunción and for Paraguay.
func (s *sorter) acceptOneOf(same []*group) {
	if len(same) <= len(s.upperLevels)+2 {
		for _, area := range slices.Backward(same) {
			others := slices.DeleteFunc(slices.Clone(same), func(g *group) bool { return g == area })
			if slices.ContainsFunc(others, func(g *group) bool { return s.explainBeside(g, area) == "" }) {
				continue
			}
			for _, g := range others {
				g.skip = s.explainBeside(g, area)
			}
			s.accept(area)
			return
		}
	}
	for _, g := range same {
		s.accept(g) // and refused as a repeat
	}
}

// explainBeside says why g is a total if area is the one with their code.
func (s *sorter) explainBeside(g, area *group) string {
	for _, p := range s.readings(g) {
		sum := s.sums[p]
		if slices.Contains(s.placesAround(area.code), p) {
			sum = sum.plus(area.sum)
		}
		if sum.agrees(g.sum) {
			return reasonTotal
		}
	}
	if isZeros(g.code) && g.saysTotal() && !area.saysTotal() {
		return reasonOtherTotal
	}
	return ""
}

// explain says why a row that is no known area may be skipped, or nothing if it may not.
func (s *sorter) explain(g *group) string {
	readings := s.readings(g)
	if !g.sum.isReadable() {
		heads := slices.ContainsFunc(readings, func(p place) bool { return s.sums[p] != nil })
		if g.code == "" || heads {
			return reasonNote
		}
		return ""
	}
	for _, p := range readings {
		if p.level != nil && s.sums[p].agrees(g.sum) {
			return reasonTotal
		}
	}
	national := slices.Contains(readings, place{})
	placeless := g.code == "" && g.upper == nil
	// One area of the same size proves nothing.
	vouched := g.saysTotal() || len(s.areas) > 1
	mayBeNation := national || placeless || g.saysTotal() || len(s.areas) > 0 && g.index < s.areas[0].index
	switch {
	case mayBeNation && vouched && s.sums[place{}].agrees(g.sum):
		return reasonTotal
	case s.totalsNeighbours(g):
		return reasonTotal
	case placeless && s.closesParts(g):
		return reasonUsed
	case (national || placeless) && s.isWiderTotal(g):
		return reasonOtherTotal
	}
	return ""
}

// isWiderTotal allows for a table cut down to some areas. A smaller "Total Norte" may be an area, so it must add up.
func (s *sorter) isWiderTotal(g *group) bool {
	return g.saysTotal() && (!g.hasLabel(nameLabel) || !s.sums[place{}].exceeds(g.sum))
}

// totalsNeighbours reports whether a row is the sum of the areas right after it, or right before.
func (s *sorter) totalsNeighbours(g *group) bool {
	at, _ := slices.BinarySearchFunc(s.areas, g, byPosition)
	if at < len(s.areas) && g.code == "" {
		// A parent may have a single area that anyone lives in.
		parent := s.placesAround(s.areas[at].code)[0]
		opens := at == 0 || !strings.HasPrefix(s.areas[at-1].code, parent.code)
		if parent.level != nil && opens && s.sums[parent].agrees(g.sum) {
			return true
		}
	}
	return s.totalsRun(g, at, 1) || s.totalsRun(g, at-1, -1)
}

func (s *sorter) totalsRun(g *group, from, step int) bool {
	var sum tally
	inhabited := 0
	for i := from; i >= 0 && i < len(s.areas) && !sum.exceeds(g.sum); i += step {
		area := s.areas[i]
		if g.code != "" && !extends(area.code, g.code) {
			return false
		}
		sum = sum.plus(area.sum)
		if area.sum.isPositive() {
			inhabited++
		}
		if sum.agrees(g.sum) && (inhabited > 1 || g.saysTotal()) {
			return true
		}
	}
	return false
}

// closesParts makes a bare "Total" under the parts of an area that area's own row, so that a wrong one is compared.
func (s *sorter) closesParts(g *group) bool {
	if g.index == 0 || len(g.lines) > 1 || len(g.labels) != 1 || g.labels[0].kind != totalLabel {
		return false
	}
	area := s.groups[g.index-1]
	total := g.labels[0]
	if area.code == "" || area.whole != nil || len(area.parts) == 0 || hasAny(words(total.text), nationWords) {
		return false
	}
	isAbove := func(l label) bool { return l.isPart() && l.column == total.column }
	if !slices.ContainsFunc(area.parts[0].labels, isAbove) {
		return false
	}
	area.add(g.line)
	area.fault = nil
	area.addUp()
	return true
}

// isUnknownArea is false for a row without a code, and for one whose code is plainly a higher area's.
func (s *sorter) isUnknownArea(g *group) bool {
	written := g.cell(s.codes.index)
	if g.code == "" {
		return written != "" && g.upper == nil && !g.isPart()
	}
	return !slices.ContainsFunc(s.readings(g), func(p place) bool {
		return p.level != nil && p.level.present[p.code] && len(written) <= p.level.width
	})
}
