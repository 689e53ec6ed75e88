// Package codebook searches a schema and writes it for people to read.
package codebook

import (
	"slices"
	"strings"

	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/schema"
)

// Search finds the variables whose text holds all the words, in either number. An exact name comes first,
// then matches in names and labels, then those that need the categories or the notes.
func Search(s *schema.Schema, words string) []*schema.Variable {
	query := fold.NewQuery(words)
	singular := query.Singular()
	var named, labelled, labelledInSingular, others []*schema.Variable
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			heading := fold.Text(v.Name + " " + v.Alias + " " + v.Label)
			switch {
			case len(query) == 1 && isNamed(v, query[0]):
				named = append(named, v)
			case query.Matches(heading):
				labelled = append(labelled, v)
			case singular.Matches(heading):
				labelledInSingular = append(labelledInSingular, v)
			case singular.Matches(heading + fold.Text(details(v))):
				others = append(others, v)
			}
		}
	}
	return slices.Concat(named, labelled, labelledInSingular, others)
}

func isNamed(v *schema.Variable, word string) bool {
	names := []string{fold.Text(v.Name), fold.Text(v.Alias), fold.Text(v.FullName())}
	return slices.Contains(names, word)
}

func details(v *schema.Variable) string {
	var text strings.Builder
	text.WriteString(" " + v.Group + " " + v.Documentation)
	for _, category := range v.Categories {
		text.WriteByte(' ')
		text.WriteString(category.Label)
	}
	return text.String()
}
