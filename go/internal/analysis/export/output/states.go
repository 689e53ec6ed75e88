package output

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
)

// Wording gives what to show for each text of a column. It translates states, and leaves all else as it is.
// In English they keep their names, which programs match.
func (j *Job) Wording(i int) func(text string) string {
	field := j.Table.Schema.Field(i)
	// A query's result has only the name to go by.
	isNamedSo := j.Table.Variable(i) == nil && strings.HasSuffix(field.Name, layout.StateSuffix)
	holdsStates := isNamedSo || arrow.TypeEqual(field.Type, layout.StateType)
	if !holdsStates || j.Language == words.English {
		return func(text string) string { return text }
	}
	return func(text string) string {
		if state := slices.Index(column.StateNames[:], text); state >= 0 {
			return words.States[state].In(j.Language)
		}
		return text
	}
}
