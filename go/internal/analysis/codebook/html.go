package codebook

import (
	"bytes"
	_ "embed"
	"html/template"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"rxdb/go/internal/model/schema"
)

//go:embed page.html
var page string

// HTML is one page that needs no other file and no network.
func HTML(s *schema.Schema) ([]byte, error) {
	numbers := message.NewPrinter(language.English)
	functions := template.FuncMap{
		"ranges":   ranges,
		"code":     code,
		"isWeight": isWeight,
		"decision": schema.Decision.String,
		"grouped":  func(n *int64) string { return numbers.Sprint(*n) },
	}
	parsed, err := template.New("page").Funcs(functions).Parse(page)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, s)
	return out.Bytes(), err
}
