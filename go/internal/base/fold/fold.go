// Package fold compares text as people type it: without regard to case or accents.
package fold

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Text returns s in lower case and without accents.
func Text(s string) string { return strings.ToLower(Unaccented(s)) }

// Unaccented returns s without accents.
func Unaccented(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(s))
}

// Query is the folded words of a search.
type Query []string

// NewQuery splits a search at its spaces.
func NewQuery(words string) Query { return strings.Fields(Text(words)) }

// Singular cuts the endings of plurals off the words, so that each matches both numbers.
func (q Query) Singular() Query {
	const shortestStem = 3
	stems := slices.Clone(q)
	for i, word := range q {
		for _, ending := range []string{"oes", "es", "s"} {
			if stem, plural := strings.CutSuffix(word, ending); plural && len(stem) >= shortestStem {
				stems[i] = stem
				break
			}
		}
	}
	return stems
}

// Matches reports whether folded text holds every word.
func (q Query) Matches(folded string) bool {
	for _, word := range q {
		if !strings.Contains(folded, word) {
			return false
		}
	}
	return true
}
