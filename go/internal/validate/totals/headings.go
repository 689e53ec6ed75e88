package totals

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/schema"
)

var (
	// Stems by which tables and dictionaries call the same thing.
	synonyms = [][]string{
		{"person", "pessoa", "poblac", "popula", "habitant", "people"},
		{"hogar", "household"},
		{"vivien", "dwelling", "domicil"},
		{"dpto", "depto", "depart"},
	}
	abbreviations = map[string]string{
		"pob": "poblacion", "pobl": "poblacion", "pop": "population", "pers": "personas", "hab": "habitantes",
		"hog": "hogares", "viv": "viviendas",
	}
	anyCode = strings.Fields(`code codigo codigos cod cmpcode geocode geocodigo geoid area ubigeo redcode redcoden
		link clave cve cvegeo cut dpa divipola`)
	anyCount = strings.Fields("count total n rows expected cantidad casos")
	// A heading that mentions an entity, but has no counts of it.
	measure = regexp.MustCompile(`%|\b(porcentaje|percent\w*|pct|densidad\w*|density|promedio|average|` +
		`tasa|variacion)\b|\b(por|per) (hogar|vivienda|domicilio|household|dwelling|km)`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// POBTOT, totalpobl, CODPROV.
	gluedWord = regexp.MustCompile(`^(?:total|tot|codigo|cod|id)(.{3,})$|^(.{3,}?)(?:total|tot)$`)
)

// heading is what a column's heading says of it.
type heading struct {
	subject
	text     string   // its tiers, joined
	tiers    []string // from the top down
	someCode bool     // codes of a level that only their values can tell
	given    bool     // by the user
}

func (h heading) isCount() bool { return h.entity != nil && h.entity.IsRecord() }
func (h heading) isCode() bool  { return h.someCode || h.entity != nil && h.entity.Area }
func (h heading) isKnown() bool { return h.isCount() || h.isCode() }

// isAll recognises the total among the columns that share an upper heading.
func (h heading) isAll() bool {
	return len(h.tiers) > 1 && kindOfLabel(h.tiers[len(h.tiers)-1]) == totalLabel
}

// isPart recognises a count of one sex, zone or age group.
func (h heading) isPart() bool {
	return slices.ContainsFunc(headingWords(h.text), isSplitWord) || agesInHeading.MatchString(fold.Text(h.text))
}

// spellings are the ways in which the user may name the column.
func (h heading) spellings() []string { return append([]string{h.text}, h.tiers...) }

// vocabulary reads headings.
type vocabulary struct {
	records, areas []*schema.Entity
	given          []mapping
}

func words(text string) []string {
	return strings.FieldsFunc(fold.Text(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func phrase(text string) string { return strings.Join(words(text), " ") }

func newVocabulary(s *schema.Schema, columns map[string]string) (*vocabulary, error) {
	v := &vocabulary{}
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
	var err error
	v.given, err = parseMappings(s, columns)
	return v, err
}

// read interprets columns as a header. It is complete if it has codes, counts and every heading that the user gave.
func (v *vocabulary) read(columns [][]string) (headings []heading, complete bool) {
	headings = make([]heading, len(columns))
	for i, tiers := range columns {
		headings[i] = heading{text: strings.Join(tiers, " "), tiers: tiers}
	}
	subjects, absent := matchMappings(v.given, headings)
	for i, h := range headings {
		headings[i].subject = h.givenSubject(subjects)
		headings[i].given = headings[i].entity != nil
	}
	// What the user says of counts, or of codes, is all there is to say of them.
	guessCounts := !slices.ContainsFunc(headings, heading.isCount)
	guessCodes := !slices.ContainsFunc(headings, heading.isCode)
	for i, h := range headings {
		guess := v.guess(h)
		if !h.given && (guess.isCount() && guessCounts || guess.isCode() && guessCodes) {
			headings[i] = guess
		}
	}
	bothSides := slices.ContainsFunc(headings, heading.isCount) && slices.ContainsFunc(headings, heading.isCode)
	return headings, bothSides && len(absent) == 0
}

func (v *vocabulary) guess(h heading) heading {
	if h.text == "" || measure.MatchString(fold.Text(h.text)) {
		return h
	}
	// The lowest tier is the most exact, unless it only goes on from the one above: "Población", "en viviendas".
	lowest := h.tiers[len(h.tiers)-1]
	first, _, _ := strings.Cut(phrase(lowest), " ")
	if len(h.tiers) > 1 && !slices.Contains([]string{"en", "in", "em"}, first) {
		h.entity = v.mentioned(lowest)
	}
	h.entity = cmp.Or(h.entity, v.mentioned(h.text))
	if h.entity == nil && len(v.records) == 1 && slices.Contains(anyCount, phrase(lowest)) {
		h.entity = v.records[0]
	}
	h.someCode = h.entity == nil && hasAny(headingWords(h.text), anyCode)
	return h
}

// mentioned takes the first entity in a heading: "Personas en viviendas" counts persons.
func (v *vocabulary) mentioned(text string) *schema.Entity {
	candidates := append([]string{phrase(text)}, headingWords(text)...)
	for _, entities := range [][]*schema.Entity{v.records, v.areas} {
		for _, word := range candidates {
			for _, fits := range []func(string, *schema.Entity) bool{names, resembles} {
				misfit := func(e *schema.Entity) bool { return !fits(word, e) }
				matches := slices.DeleteFunc(slices.Clone(entities), misfit)
				if len(matches) == 1 {
					return matches[0]
				}
			}
		}
	}
	return nil
}

// headingWords has the words of a heading as written, then those that are glued together or cut short in it.
func headingWords(text string) []string {
	var all []string
	for _, word := range append(words(text), words(camelHump.ReplaceAllString(text, "$1 $2"))...) {
		core := gluedWord.ReplaceAllString(word, "$1$2")
		all = append(all, word, cmp.Or(abbreviations[strings.TrimRight(core, "0123456789")], core))
	}
	return all
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func names(word string, e *schema.Entity) bool {
	known := []string{phrase(e.Name), phrase(e.Alias), phrase(e.Label), phrase(e.CodeVariable)}
	return word != "" && slices.Contains(known, word)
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
