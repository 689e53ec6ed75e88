package codebook

import (
	"strings"

	"rxdb/go/internal/model/schema"
)

func ranges(v *schema.Variable) string {
	spans := make([]string, len(v.Ranges))
	for i, r := range v.Ranges {
		spans[i] = schema.FormatCode(r.Min) + " to " + schema.FormatCode(r.Max)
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
