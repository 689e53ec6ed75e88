package codebook

import (
	"strconv"

	"rxdb/go/internal/export"
	"rxdb/go/internal/schema"
)

// CSV has a row for each category, and one for each variable that has none.
func CSV(s *schema.Schema) []byte {
	out := []byte(export.ByteOrderMark + "entity,variable,alias,label,type,range,documentation,weight,missing,not_applicable,code,category\n")
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			var row []byte
			for _, text := range []string{e.Name, v.Name, v.Alias, v.Label, string(v.Kind), ranges(v), v.Documentation} {
				row = append(export.AppendText(row, text), ',')
			}
			row = append(row, strconv.FormatBool(isWeight(v))+","+code(v.Missing)+","+code(v.NotApplicable)+","...)
			if len(v.Categories) == 0 {
				out = append(append(out, row...), ",\n"...)
			}
			for _, category := range v.Categories {
				out = append(out, row...)
				if _, err := strconv.ParseFloat(category.Code, 64); err == nil && v.Kind != schema.String {
					out = append(out, category.Code...)
				} else {
					out = export.AppendText(out, category.Code)
				}
				out = append(export.AppendText(append(out, ','), category.Label), '\n')
			}
		}
	}
	return out
}
