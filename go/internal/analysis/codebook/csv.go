package codebook

import (
	"fmt"
	"slices"
	"strconv"

	"rxdb/go/internal/analysis/export/delimited"
	"rxdb/go/internal/model/schema"
)

const csvHeader = "entity,variable,alias,label,type,range,documentation,weight," +
	"missing,not_applicable,code,category,decision\n"

// CSV has a row for each code that has a label or a decision, and one for each variable that has none.
func CSV(s *schema.Schema) []byte {
	out := []byte(delimited.ByteOrderMark + csvHeader)
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			start := variableFields(v)
			rows := codeFields(v)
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

func variableFields(v *schema.Variable) (row []byte) {
	texts := []string{v.Entity.Name, v.Name, v.Alias, v.Label, string(v.Kind), ranges(v), v.Documentation}
	for _, text := range texts {
		row = delimited.AppendText(row, text)
		row = append(row, ',')
	}
	return fmt.Appendf(row, "%t,%s,%s,", isWeight(v), code(v.Missing), code(v.NotApplicable))
}

// codeFields gives the code, label and decision of each of a variable's rows.
func codeFields(v *schema.Variable) (rows [][]byte) {
	categories := slices.Clone(v.ValueLabels())
	decisions := map[string]string{}
	for _, d := range v.Decisions {
		decisions[d.Code] = d.String()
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
		if decision := decisions[category.Code]; decision != "" {
			row = delimited.AppendText(row, decision)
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
