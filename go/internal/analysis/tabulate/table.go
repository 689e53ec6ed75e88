package tabulate

import (
	"cmp"
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/areas"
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
	origins   []layout.Column
	taken     map[string]bool // names, in lower case
	blank     []bool          // by row
}

// describe names the column just added. A made-up name gives way to those that the user chose.
func (o *output) describe(name string, t arrow.DataType) {
	name = layout.Claim(o.taken, name)
	o.addField(arrow.Field{Name: name, Type: t, Nullable: true}, nil)
}

// addField records a column, with the variable that it holds, if any.
func (o *output) addField(field arrow.Field, v *schema.Variable) {
	o.fields = append(o.fields, field)
	o.variables = append(o.variables, v)
	o.origins = append(o.origins, layout.Column{})
}

func (o *output) addPlain(name string, v *column.Vector) {
	o.AddValues(v)
	o.describe(name, layout.ArrowType(v.Values.Type))
}

// addTotals adds a column that is null in the blank rows, and in those that are empty if that is not nil.
func (o *output) addTotals(name string, totals *column.Values, isEmpty func(row int) bool) {
	for row, blank := range o.blank {
		if !blank && (isEmpty == nil || !isEmpty(row)) {
			continue
		}
		totals.SetState(row, column.Missing)
		// A null's slot can be read by whoever gets the array.
		if totals.Type == column.Float64 {
			totals.Reals[row] = 0
		} else {
			totals.Ints[row] = 0
		}
	}
	o.addPlain(name, &column.Vector{Values: totals})
}

func (t *tabulation) table(ctx context.Context, source scan.Source, found *cells) (*result.Table, error) {
	said := t.suppress(found)
	out := &output{taken: map[string]bool{}, blank: said.blank}
	for _, c := range t.by {
		out.taken[strings.ToLower(c.Name)] = true
	}
	defer out.Discard()
	for d, c := range t.by {
		found.values[d].Type = c.Type()
		v := &column.Vector{Shape: column.Indexed, Values: &found.values[d].Values, Index: found.numbers[d]}
		if c.Role == layout.Variable {
			t.addVariable(out, c, v)
			continue
		}
		out.AddValues(v)
		out.addField(c.Field(), nil)
		out.origins[len(out.origins)-1] = c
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
	out.addTotals("count", &column.Values{Type: column.Int64, Ints: found.counts()}, nil)
	if t.weight != nil {
		out.addTotals("weighted_count", &column.Values{Type: column.Float64, Reals: found.reals[0]}, nil)
	}
	if said.percent != nil {
		out.addTotals("percent", said.percent, nil)
	}
	for _, q := range t.quantities {
		t.addQuantity(out, q, found)
	}
	arrowSchema := arrow.NewSchema(out.fields, nil)
	held := result.Held(arrowSchema, out.Finish(arrowSchema, found.len()))
	held.Variables = out.variables
	held.Origins = out.origins
	if note := t.subsetNote(source, found); note != "" {
		held.Notes = []string{note}
	}
	held.Hidden = said.hidden
	held.Remarks = said.notes(t.Suppress)
	return held, nil
}

// subsetNote warns of counts that would pass for those of a whole area, or of the whole source.
func (t *tabulation) subsetNote(source scan.Source, found *cells) string {
	if len(t.Selection) > 0 {
		return "" // only whole areas can be selected
	}
	level := source.Schema().Root()
	codes := []string{""}
	for d, c := range t.by {
		if c.Role != layout.Code || !level.Contains(c.Entity) {
			continue
		}
		level = c.Entity
		codes = nil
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
	out.addField(field, v)

	showsCodes := len(v.Categories) > 0 && !asCategories
	if showsCodes || hasLabelledNull(v) {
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
		if code == nil || !v.InRange(*code) {
			continue
		}
		if v.Labeller().Label(schema.FormatCode(*code)) != "" {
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
		label := labelOf(codes.Format(entry))
		if label != "" && codes.State(entry) == column.Valid {
			labelled.Values.AppendText([]byte(label))
		} else {
			labelled.Values.AppendNull(column.Missing)
		}
	}
	out.addPlain(name+labelSuffix, &labelled)
}

// areaNames maps full codes to names, where the level has a readable variable for them.
func (t *tabulation) areaNames(
	ctx context.Context, source scan.Source, level *schema.Entity,
) (map[string]string, error) {
	if !areas.HasNames(level) {
		return nil, nil
	}
	planned, err := areas.ScanNames(ctx, source, level, t.Selection, level)
	if kind := fault.KindOf(err); kind == fault.DatabaseOpen || kind == fault.VariableAmbiguity {
		return nil, nil // the counts do not depend on the names
	}
	if err != nil {
		return nil, err
	}
	named, err := planned.Read(ctx)
	if err != nil {
		return nil, err
	}
	names := make(map[string]string, len(named))
	for _, area := range named {
		names[area.Code] = area.Names[0]
	}
	return names, nil
}
