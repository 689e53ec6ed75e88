package totals

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/schema"
)

var withCondition = regexp.MustCompile(`(?is)^(.*?)\s+where\b(.*)$`)

// subject is what a column stands for.
type subject struct {
	entity *schema.Entity // an area for codes, a record entity for counts
	where  string         // the condition on the rows that are counted, or empty for all
}

func (s subject) String() string {
	if s.where == "" {
		return s.entity.Name
	}
	return s.entity.Name + " WHERE " + s.where
}

// mapping is what the user says of one heading.
type mapping struct {
	typed string
	subject
}

// parseMappings returns them in the order of their headings.
func parseMappings(s *schema.Schema, columns map[string]string) (mappings []mapping, _ error) {
	for _, typed := range slices.Sorted(maps.Keys(columns)) {
		meant, err := parseSubject(s, columns[typed])
		if err != nil {
			return nil, inMapping(typed, err)
		}
		mappings = append(mappings, mapping{typed, meant})
	}
	return mappings, nil
}

// parseSubject reads ENTITY, or ENTITY WHERE CONDITION.
func parseSubject(s *schema.Schema, text string) (subject, error) {
	name := strings.TrimSpace(text)
	where := ""
	parts := withCondition.FindStringSubmatch(name)
	if parts != nil {
		name = parts[1]
		where = strings.TrimSpace(parts[2])
	}
	e, err := s.Entity(name)
	switch {
	case err != nil:
		return subject{}, fault.New(fault.KindOf(err), "%w\nWrite ENTITY, or ENTITY WHERE CONDITION.", err)
	case parts != nil && where == "":
		return subject{}, fault.New(fault.Usage, "a condition must follow WHERE")
	case parts != nil && !e.IsRecord():
		return subject{}, fault.New(fault.Usage, "only counts of records take a condition, and %s is an area", e.Name)
	}
	return subject{e, where}, nil
}

// inMapping names the heading in an error that the user can mend. An ambiguous name is one.
func inMapping(heading string, err error) error {
	kind := fault.KindOf(err)
	if kind != fault.Usage && kind != fault.VariableAmbiguity {
		return err
	}
	return fault.New(kind, "for %q in `control_columns`, %w", heading, err)
}

// withSigns is a heading without its case, accents and spaces. Unlike a phrase, it tells "<15" from "15+".
func withSigns(text string) string { return strings.Join(strings.Fields(fold.Text(text)), "") }

// matchMappings finds the subject for each spelling of a heading that has one, and the names that fit no heading.
// Punctuation is overlooked only between a name and a spelling that have no closer match.
func matchMappings(mappings []mapping, headings []heading) (subjects map[string]subject, absent []string) {
	if len(mappings) == 0 {
		return nil, nil
	}
	var free []string
	for _, h := range headings {
		free = append(free, h.spellings()...)
	}
	subjects = map[string]subject{}
	for _, normalize := range []func(string) string{withSigns, phrase} {
		spellings := map[string][]string{}
		for _, text := range free {
			key := normalize(text)
			spellings[key] = append(spellings[key], text)
		}
		var unmatched []mapping
		for _, m := range mappings {
			key := normalize(m.typed)
			if spellings[key] == nil {
				unmatched = append(unmatched, m)
			}
			for _, text := range spellings[key] {
				subjects[text] = m.subject
			}
			delete(spellings, key)
		}
		mappings = unmatched
		free = slices.DeleteFunc(free, func(text string) bool { return subjects[text].entity != nil })
	}
	for _, m := range mappings {
		absent = append(absent, m.typed)
	}
	return subjects, absent
}

// givenSubject takes the first spelling that has a subject, but prefers a tier's condition to another's whole entity:
// "Mujeres" says more than the "Población" above it.
func (h heading) givenSubject(subjects map[string]subject) subject {
	best := subjects[h.text]
	if best.entity != nil {
		return best
	}
	for _, tier := range h.tiers {
		s := subjects[tier]
		if best.entity == nil || best.where == "" && s.where != "" {
			best = s
		}
	}
	return best
}
