package codebook

import (
	"strings"

	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/schema"
)

func ranges(v *schema.Variable, language words.Language) string {
	spans := make([]string, len(v.Ranges))
	for i, r := range v.Ranges {
		spans[i] = words.FromTo.In(language, schema.FormatCode(r.Min), schema.FormatCode(r.Max))
	}
	return strings.Join(spans, ", ")
}

// code writes a special code, or nothing where none is declared.
func code(special *float64) string {
	if special == nil {
		return ""
	}
	return schema.FormatCode(*special)
}

func isWeight(v *schema.Variable) bool { return strings.EqualFold(v.Entity.WeightVariable, v.Name) }

func decision(d schema.Decision, language words.Language) string {
	if language == words.English {
		return d.String()
	}
	state := strings.ToLower(words.States[d.ReadAs()].In(language))
	return words.IsReadAs.In(language, d.Subject(), state, words.Reasons[string(d.Rule)].In(language))
}
