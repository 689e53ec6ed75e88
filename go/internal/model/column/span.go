package column

import (
	"cmp"
	"slices"
	"sort"
)

// Span is the rows from Lo up to but not including Hi.
type Span struct{ Lo, Hi int }

// Len is the number of rows.
func (s Span) Len() int { return s.Hi - s.Lo }

// Split cuts the span into the fewest pieces of at most limit rows, of even size.
func (s Span) Split(limit int) []Span {
	n := (s.Len() + limit - 1) / limit
	pieces := make([]Span, n)
	for i := range pieces {
		pieces[i] = Span{Lo: s.Lo + s.Len()*i/n, Hi: s.Lo + s.Len()*(i+1)/n}
	}
	return pieces
}

// Total is the number of rows in disjoint spans.
func Total(spans []Span) int {
	total := 0
	for _, s := range spans {
		total += s.Len()
	}
	return total
}

// Union returns the same rows as ascending spans that do not touch.
func Union(spans []Span) []Span {
	var merged []Span
	byStart := func(a, b Span) int { return cmp.Compare(a.Lo, b.Lo) }
	for _, s := range slices.SortedFunc(slices.Values(spans), byStart) {
		last := len(merged) - 1
		if last >= 0 && s.Lo <= merged[last].Hi {
			merged[last].Hi = max(merged[last].Hi, s.Hi)
		} else if s.Len() > 0 {
			merged = append(merged, s)
		}
	}
	return merged
}

// Covers reports whether one of some ascending spans holds all of another.
func Covers(spans []Span, inner Span) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Hi >= inner.Hi })
	return i < len(spans) && spans[i].Lo <= inner.Lo
}

// Intersect returns the rows that two spans share.
func (s Span) Intersect(other Span) Span {
	lo := max(s.Lo, other.Lo)
	return Span{Lo: lo, Hi: max(lo, min(s.Hi, other.Hi))}
}

// Hull is the rows from the first of some ascending spans to the last.
func Hull(spans []Span) Span { return Span{Lo: spans[0].Lo, Hi: spans[len(spans)-1].Hi} }

// First cuts ascending spans short after so many rows.
func First(spans []Span, rows int) (first []Span) {
	for _, span := range spans {
		if rows <= 0 {
			break
		}
		span.Hi = min(span.Hi, span.Lo+rows)
		first = append(first, span)
		rows -= span.Len()
	}
	return first
}

// Within returns the parts of some ascending spans that lie in a window.
func Within(spans []Span, window Span) (within []Span) {
	first := sort.Search(len(spans), func(i int) bool { return spans[i].Hi > window.Lo })
	for _, span := range spans[first:] {
		if span.Lo >= window.Hi {
			break
		}
		within = append(within, span.Intersect(window))
	}
	return within
}

// Bridge joins those of some ascending spans that are less than gap rows apart.
func Bridge(spans []Span, gap int) (bridged []Span) {
	for _, span := range spans {
		if last := len(bridged) - 1; last >= 0 && span.Lo-bridged[last].Hi < gap {
			bridged[last].Hi = span.Hi
		} else {
			bridged = append(bridged, span)
		}
	}
	return bridged
}
