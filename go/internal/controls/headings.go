package controls

import (
	"slices"
	"strings"
	"unicode"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/fold"
	"rxdb/go/internal/schema"
)

var (
	// Stems by which tables and dictionaries call the same thing.
	synonyms = [][]string{
		{"person", "pessoa", "poblac", "popula", "habitant", "people"},
		{"hogar", "household"},
		{"vivien", "dwelling", "domicil"},
		{"dpto", "depto", "depart"},
	}
	anyCode  = []string{"code", "codigo", "cod", "cmpcode", "geocode", "geocodigo", "area", "ubigeo", "redcode", "redcoden"}
	anyCount = []string{"count", "total", "n", "rows", "expected", "cantidad", "casos"}
)

// heading is what a column's heading says of it.
type heading struct {
	entity   *schema.Entity // an area for codes, a record entity for counts
	someCode bool           // codes of a level that only their values can tell
	given    bool           // by the user
}

func (h heading) isCount() bool { return h.entity != nil && h.entity.IsRecord() }
func (h heading) isCode() bool  { return h.someCode || h.entity != nil && h.entity.Area }

// vocabulary reads headings.
type vocabulary struct {
	records, areas []*schema.Entity
	given          map[string]*schema.Entity // by the heading's words
}

func words(text string) []string {
	return strings.FieldsFunc(fold.Text(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func phrase(text string) string { return strings.Join(words(text), " ") }

func newVocabulary(s *schema.Schema, columns map[string]string) (*vocabulary, error) {
	v := &vocabulary{given: map[string]*schema.Entity{}}
	for _, e := range s.Entities[1:] {
		if e.Area {
			v.areas = append(v.areas, e)
		} else {
			v.records = append(v.records, e)
		}
	}
	if len(v.areas) == 0 || len(v.records) == 0 {
		return nil, fault.New(fault.Usage, "the dataset needs both areas and records to count in them")
	}
	for text, name := range columns {
		e, err := s.Entity(name)
		if err != nil {
			return nil, err
		}
		v.given[phrase(text)] = e
	}
	return v, nil
}

// read interprets a row as the header. It is one if it has codes, counts and every heading that the user gave.
func (v *vocabulary) read(row []string) (headings []heading, isHeader bool) {
	headings = make([]heading, len(row))
	found := map[string]bool{}
	for i, text := range row {
		if e := v.given[phrase(text)]; e != nil {
			headings[i], found[phrase(text)] = heading{entity: e, given: true}, true
		}
	}
	// What the user says of counts, or of codes, is all there is to say of them.
	guessCounts, guessCodes := !slices.ContainsFunc(headings, heading.isCount), !slices.ContainsFunc(headings, heading.isCode)
	for i, text := range row {
		if guess := v.guess(text); !headings[i].given && (guess.isCount() && guessCounts || guess.isCode() && guessCodes) {
			headings[i] = guess
		}
	}
	return headings, len(found) == len(v.given) && slices.ContainsFunc(headings, heading.isCount) && slices.ContainsFunc(headings, heading.isCode)
}

// guess takes the first entity that a heading mentions: "Personas en viviendas" counts persons.
func (v *vocabulary) guess(text string) heading {
	whole, parts := phrase(text), words(text)
	for _, entities := range [][]*schema.Entity{v.records, v.areas} {
		for _, word := range append([]string{whole}, parts...) {
			for _, fits := range []func(string, *schema.Entity) bool{names, resembles} {
				matches := slices.DeleteFunc(slices.Clone(entities), func(e *schema.Entity) bool { return !fits(word, e) })
				if len(matches) == 1 {
					return heading{entity: matches[0]}
				}
			}
		}
	}
	if slices.Contains(anyCount, whole) && len(v.records) == 1 {
		return heading{entity: v.records[0]}
	}
	return heading{someCode: slices.ContainsFunc(parts, func(word string) bool { return slices.Contains(anyCode, word) })}
}

func names(word string, e *schema.Entity) bool {
	return word != "" && slices.Contains([]string{phrase(e.Name), phrase(e.Alias), phrase(e.Label), phrase(e.CodeVariable)}, word)
}

// resembles allows for plurals, for names that abbreviate a word, and for other languages.
func resembles(word string, e *schema.Entity) bool {
	const shortestStem = 4
	if strings.Contains(word, " ") {
		return false
	}
	for _, name := range []string{phrase(e.Name), phrase(e.Alias), phrase(e.Label)} {
		if len(name) >= shortestStem && strings.HasPrefix(word, name) {
			return true
		}
		for _, stems := range synonyms {
			if hasStem(word, stems) && hasStem(name, stems) {
				return true
			}
		}
	}
	return false
}

func hasStem(word string, stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
}
