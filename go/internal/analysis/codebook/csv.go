package codebook

import (
	"fmt"
	"slices"
	"strconv"

	"rxdb/go/internal/analysis/export/delimited"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/schema"
)

// CSV has a row for each code that has a label or a decision, and one for each variable that has none.
func CSV(s *schema.Schema, language words.Language) []byte {
	out := []byte(delimited.ByteOrderMark + words.CodebookColumns.In(language) + "\n")
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			start := variableFields(v, language)
			rows := codeFields(v, language)
			if len(rows) == 0 {
				rows = [][]byte{[]byte(",,")}
			}
			for _, row := range rows {
				out = append(out, start...)
				out = append(out, row...)
				out = append(out, '\n')
			}
		}
	}
	return out
}

func variableFields(v *schema.Variable, language words.Language) (row []byte) {
	texts := []string{v.Entity.Name, v.Name, v.Alias, v.Label, string(v.Kind), ranges(v, language), v.Documentation}
	for _, text := range texts {
		row = delimited.AppendText(row, text)
		row = append(row, ',')
	}
	return fmt.Appendf(row, "%t,%s,%s,", isWeight(v), code(v.Missing), code(v.NotApplicable))
}

// codeFields gives the code, label and decision of each of a variable's rows.
func codeFields(v *schema.Variable, language words.Language) (rows [][]byte) {
	categories := slices.Clone(v.ValueLabels())
	decisions := map[string]string{}
	for _, d := range v.Decisions {
		decisions[d.Code] = decision(d, language)
		sameCode := func(c schema.Category) bool { return c.Code == d.Code }
		if !slices.ContainsFunc(categories, sameCode) {
			categories = append(categories, schema.Category{Code: d.Code})
		}
	}
	for _, category := range categories {
		row := codeField(v, category.Code)
		row = append(row, ',')
		row = delimited.AppendText(row, category.Label)
		row = append(row, ',')
		if said := decisions[category.Code]; said != "" {
			row = delimited.AppendText(row, said)
		}
		rows = append(rows, row)
	}
	return rows
}

// codeField leaves a numeric code unquoted.
func codeField(v *schema.Variable, code string) []byte {
	_, err := strconv.ParseFloat(code, 64)
	if err == nil && v.Kind != schema.String {
		return []byte(code)
	}
	return delimited.AppendText(nil, code)
}
