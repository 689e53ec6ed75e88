package codebook

import (
	"bytes"
	_ "embed"
	"html/template"

	tags "golang.org/x/text/language"
	"golang.org/x/text/message"

	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

//go:embed page.html
var page string

// phrases are those that the page says, by the names that it has for them.
var phrases = map[string]words.Phrase{
	"title":          words.Title,
	"search":         words.Search,
	"no match":       words.NoMatch,
	"root":           words.Root,
	"area":           words.AreaIn,
	"record":         words.RecordIn,
	"variable":       words.Variable,
	"label":          words.Label,
	"type":           words.Type,
	"range":          words.Range,
	"missing":        words.States[column.Missing],
	"not applicable": words.States[column.NotApplicable],
	"weight":         words.Weight,
	"categories":     words.Categories,
	"frequencies":    words.Frequencies,
}

// HTML is one page that needs no other file and no network. bars may be nil.
func HTML(s *schema.Schema, language words.Language, bars map[*schema.Variable][]Bar) ([]byte, error) {
	numbers := message.NewPrinter(tags.Make(language.Code()))
	functions := template.FuncMap{
		"language": language.Code,
		"say":      func(name string, arguments ...any) string { return phrases[name].In(language, arguments...) },
		"ranges":   func(v *schema.Variable) string { return ranges(v, language) },
		"code":     code,
		"isWeight": isWeight,
		"decision": func(d schema.Decision) string { return decision(d, language) },
		"bars":     func(v *schema.Variable) []Bar { return bars[v] },
		"grouped":  func(n int64) string { return numbers.Sprint(n) },
		"percent":  func(share float64) string { return numbers.Sprintf("%.1f%%", share) },
	}
	parsed, err := template.New("page").Funcs(functions).Parse(page)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, s)
	return out.Bytes(), err
}
