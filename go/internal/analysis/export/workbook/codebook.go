package workbook

import (
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// writeCodebook gives a row to each code that has a label or is read as null, and one to each column that has none.
func writeCodebook(book *excelize.File, job *output.Job) error {
	language := job.Language
	name := words.Codebook.In(language)
	if _, err := book.NewSheet(name); err != nil {
		return err
	}
	s, err := newSheet(book, name, []heading{
		{words.Column.In(language), medium},
		{words.Label.In(language), wide},
		{words.Code.In(language), narrow},
		{words.Category.In(language), wide},
		{words.ReadAs.In(language), medium},
	})
	if err != nil {
		return err
	}
	for i, field := range job.Table.Schema.Fields() {
		c := cells{job: job, column: field.Name}
		start := []any{c.text(field.Name), c.label(job.Table.Label(i, language))}
		rows := c.codes(job.Table.Variable(i))
		if len(rows) == 0 {
			rows = [][]any{nil}
		}
		for _, row := range rows {
			if err := s.add(slices.Concat(start, row)...); err != nil {
				return err
			}
		}
	}
	return s.Flush()
}

// codes gives the code, label and state of each of a variable's rows.
func (c cells) codes(v *schema.Variable) (rows [][]any) {
	if v == nil {
		return nil
	}
	categories := slices.Clone(v.PaddedLabels())
	states := map[string]any{}
	addNull := func(code string, state column.State) {
		states[code] = words.States[state].In(c.job.Language)
		if !slices.ContainsFunc(categories, func(listed schema.Category) bool { return listed.Code == code }) {
			categories = append(categories, schema.Category{Code: code})
		}
	}
	for _, state := range column.NullStates {
		if code := v.NullCode(state); code != nil {
			addNull(schema.FormatCode(v.ValueOf(*code)), state)
		}
	}
	for _, decision := range v.NoAnswers() {
		addNull(decision.Code, decision.ReadAs())
	}
	for _, category := range categories {
		rows = append(rows, []any{c.code(v, category.Code), c.label(category.Label), states[category.Code]})
	}
	return rows
}

// code has the type of the variable's own cells, so that a lookup from the first sheet finds it.
func (c cells) code(v *schema.Variable, code string) any {
	if _, err := strconv.ParseFloat(code, 64); err != nil || v.Kind == schema.String {
		return c.text(code)
	}
	return c.exact(code)
}

func (c cells) label(label string) any {
	if label == "" {
		return nil
	}
	return c.text(label)
}
