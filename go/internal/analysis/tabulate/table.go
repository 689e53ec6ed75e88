package tabulate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/arrowio"
	"rxdb/go/internal/analysis/labels"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

const labelSuffix = "__label"

// output is the result's columns so far.
type output struct {
	arrowio.Builder
	fields    []arrow.Field
	variables []*schema.Variable
	asked     []layout.Column
}

// describe names the column just added. A made-up name gives way to those that the user chose.
func (o *output) describe(name string, t arrow.DataType) {
	for slices.ContainsFunc(o.asked, func(c layout.Column) bool { return strings.EqualFold(c.Name, name) }) {
		name += "_"
	}
	o.fields, o.variables = append(o.fields, arrow.Field{Name: name, Type: t, Nullable: true}), append(o.variables, nil)
}

func (o *output) addPlain(name string, v *column.Vector) {
	o.AddValues(v)
	o.describe(name, layout.ArrowType(v.Values.Type))
}

func (t *tabulation) table(ctx context.Context, source scan.Source, found *cells) (*result.Table, error) {
	out := &output{asked: t.by}
	defer out.Discard()
	for d, c := range t.by {
		found.values[d].Type = c.Type()
		v := &column.Vector{Shape: column.Indexed, Values: &found.values[d].Values, Index: found.numbers[d]}
		if c.Role == layout.Variable {
			t.addVariable(out, c, v)
			continue
		}
		out.AddValues(v)
		out.fields, out.variables = append(out.fields, c.Field()), append(out.variables, nil)
		if c.Role == layout.Code {
			names, err := t.areaNames(ctx, source, c.Entity)
			if err != nil {
				return nil, err
			}
			if len(names) > 0 {
				addLabels(out, c.Name, v, v.Values, func(code string) string { return names[code] })
			}
		}
	}
	out.addPlain("count", &column.Vector{Values: &column.Values{Type: column.Int64, Ints: found.counts}})
	if t.weight != nil {
		out.addPlain("weighted_count", &column.Vector{Values: &column.Values{Type: column.Float64, Reals: found.weights}})
	}
	arrowSchema := arrow.NewSchema(out.fields, nil)
	held := result.Held(arrowSchema, out.Finish(arrowSchema, len(found.counts)))
	held.Variables = out.variables
	if note := t.subsetNote(source, found); note != "" {
		held.Notes = []string{note}
	}
	return held, nil
}

// subsetNote warns of counts that would pass for those of a whole area, or of the whole source.
func (t *tabulation) subsetNote(source scan.Source, found *cells) string {
	if len(t.Selection) > 0 {
		return "" // only whole areas can be selected
	}
	level, codes := source.Schema().Root(), []string{""}
	for d, c := range t.by {
		if c.Role != layout.Code || !level.Contains(c.Entity) {
			continue
		}
		level, codes = c.Entity, nil
		for i := range found.values[d].Len() {
			codes = append(codes, found.values[d].Format(i))
		}
	}
	return scan.SubsetNote(source, level, codes)
}

// addVariable adds a variable's columns. counted still has its no-answer codes, so that each gets its own label.
func (t *tabulation) addVariable(out *output, c layout.Column, counted *column.Vector) {
	v := t.records.Variable(c.Variable)
	c.Variable = v
	shown := *counted
	shown.Values = schema.Recode(counted.Values, v.Hiding())
	field := c.ReadField()
	asCategories := t.Labels && v.Categorical()
	if asCategories {
		categories := labels.NewCategories(v, shown.UsedValues())
		out.AddCategories(&shown, categories.Numbers(shown.Values), categories.Names)
		field.Type = arrowio.CategoryType
	} else {
		out.AddValues(&shown)
	}
	out.fields = append(out.fields, field)
	out.variables = append(out.variables, v)

	if hasLabelledNull(v) || len(v.Categories) > 0 && !asCategories {
		addLabels(out, c.Name, counted, schema.Recode(counted.Values, v.Restoring()), rowLabels(v))
	}
	if c.ReadsNulls() {
		out.AddStates(&shown)
		out.describe(c.Name+layout.StateSuffix, layout.StateType)
	}
}

// rowLabels labels a code. A no-answer code without a label is its own, or its row would look like any other null's.
func rowLabels(v *schema.Variable) func(code string) string {
	labeller := v.Labeller()
	noAnswers := map[string]string{}
	for _, decision := range v.NoAnswers() {
		noAnswers[decision.Code] = decision.Code
	}
	return func(code string) string { return cmp.Or(labeller.Label(code), noAnswers[code]) }
}

// hasLabelledNull reports whether a null row can have a label that says more than its state.
func hasLabelledNull(v *schema.Variable) bool {
	for _, state := range column.NullStates {
		code := v.NullCode(state)
		if code != nil && v.InRange(*code) && v.Labeller().Label(schema.FormatCode(*code)) != "" {
			return true
		}
	}
	return len(v.NoAnswers()) > 0
}

// addLabels adds the label of each row's code, or null. codes stands for v's entries.
func addLabels(out *output, name string, v *column.Vector, codes *column.Values, labelOf func(code string) string) {
	labelled := *v
	labelled.Values = &column.Values{Type: column.Text}
	for entry := range codes.Len() {
		if label := labelOf(codes.Format(entry)); label != "" && codes.State(entry) == column.Valid {
			labelled.Values.AppendText([]byte(label))
		} else {
			labelled.Values.AppendNull(column.Missing)
		}
	}
	out.addPlain(name+labelSuffix, &labelled)
}

// areaNames maps full codes to names, where the area has a readable variable for them.
func (t *tabulation) areaNames(ctx context.Context, source scan.Source, area *schema.Entity) (map[string]string, error) {
	label := area.VariableNamed(area.LabelVariable)
	if label == nil {
		return nil, nil
	}
	columns := []layout.Column{{Role: layout.Code, Entity: area}, {Role: layout.Variable, Entity: area, Variable: label}}
	areas, err := source.Scan(ctx, scan.Request{Entity: area, Selection: t.Selection, Columns: columns})
	if kind := fault.KindOf(err); kind == fault.DatabaseOpen || kind == fault.VariableAmbiguity {
		return nil, nil // the counts do not depend on the names
	} else if err != nil {
		return nil, err
	}
	names := map[string]string{}
	return names, scan.Map(ctx, areas, func(v *column.Vector, batch scan.Batch) (texts [2][]string, err error) {
		for i, c := range columns {
			if err := batch.Column(c, scan.Nulls, v); err != nil {
				return texts, err
			}
			texts[i] = make([]string, v.Len())
			for row := range texts[i] {
				if entry := v.Entry(row); v.Values.State(entry) == column.Valid {
					texts[i][row] = v.Values.Format(entry)
				}
			}
		}
		return texts, nil
	}, func(texts [2][]string) error {
		for row, code := range texts[0] {
			names[code] = texts[1][row]
		}
		return nil
	})
}
