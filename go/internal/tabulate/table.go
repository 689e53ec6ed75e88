package tabulate

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/arrowio"
	"rxdb/go/internal/column"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/read"
	"rxdb/go/internal/result"
	"rxdb/go/internal/scan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/table"
)

const labelSuffix = "__label"

// output is the result's columns so far.
type output struct {
	arrowio.Builder
	fields    []arrow.Field
	variables []*schema.Variable
	asked     []table.Column
}

// describe names the column just added. A made-up name gives way to those that the user chose.
func (o *output) describe(name string, t arrow.DataType) {
	for slices.ContainsFunc(o.asked, func(c table.Column) bool { return strings.EqualFold(c.Name, name) }) {
		name += "_"
	}
	o.fields, o.variables = append(o.fields, arrow.Field{Name: name, Type: t, Nullable: true}), append(o.variables, nil)
}

func (o *output) addPlain(name string, v *column.Vector) {
	o.AddValues(v)
	o.describe(name, table.ArrowType(v.Values.Type))
}

func (t *tabulation) table(ctx context.Context, source scan.Source, found *cells) (*result.Table, error) {
	out := &output{asked: t.by}
	defer out.Discard()
	for d, c := range t.by {
		found.values[d].Type = c.Type()
		v := &column.Vector{Shape: column.Indexed, Values: &found.values[d].Values, Index: found.numbers[d]}
		if c.Role == table.Variable {
			t.addVariable(out, c, v)
			continue
		}
		out.AddValues(v)
		out.fields, out.variables = append(out.fields, c.Field()), append(out.variables, nil)
		if c.Role == table.Code {
			names, err := t.areaNames(ctx, source, c.Entity)
			if err != nil {
				return nil, err
			}
			addLabels(out, c.Name, v, v.Values, names)
		}
	}
	out.addPlain("count", &column.Vector{Values: &column.Values{Type: column.Int64, Ints: found.counts}})
	if t.weight != nil {
		out.addPlain("weighted_count", &column.Vector{Values: &column.Values{Type: column.Float64, Reals: found.weights}})
	}
	arrowSchema := arrow.NewSchema(out.fields, nil)
	held := result.Held(arrowSchema, out.Finish(arrowSchema, len(found.counts)))
	held.Variables = out.variables
	return held, nil
}

func (t *tabulation) addVariable(out *output, c table.Column, v *column.Vector) {
	if learned := t.learned[c.Variable]; learned != nil {
		c.Variable = learned
	}
	shown := *v
	shown.Values = read.Restore(c.Variable, v.Values, false)
	out.fields, out.variables = append(out.fields, c.Field()), append(out.variables, c.Variable)
	if t.Labels && c.Variable.Categorical() {
		occurring := &column.Values{Type: c.Type()}
		for entry, used := range v.Used() {
			if used {
				occurring.AppendFrom(shown.Values, entry)
			}
		}
		categories := read.NewCategories(c.Variable, occurring)
		out.AddCategories(&shown, categories.Numbers(shown.Values), categories.Names)
		out.fields[len(out.fields)-1].Type = arrowio.CategoryType
	} else {
		out.AddValues(v)
		labels := map[string]string{}
		for _, category := range c.Variable.Categories {
			labels[category.Code] = category.Label
		}
		addLabels(out, c.Name, v, shown.Values, labels)
	}
	if c.Nullable() {
		out.AddStates(v)
		out.describe(c.Name+table.StateSuffix, table.StateType)
	}
}

// addLabels adds the label of each row's code, or null, if there are any labels. codes stands for v's entries.
func addLabels(out *output, name string, v *column.Vector, codes *column.Values, labels map[string]string) {
	if len(labels) == 0 {
		return
	}
	labelled := *v
	labelled.Values = &column.Values{Type: column.Text}
	for entry := range codes.Len() {
		if label, ok := labels[codes.Format(entry)]; ok && codes.State(entry) == column.Valid {
			labelled.Values.AppendText([]byte(label))
		} else {
			labelled.Values.AppendNull(column.Missing)
		}
	}
	out.addPlain(name+labelSuffix, &labelled)
}

// areaNames maps full codes to names, where the area has a readable variable for them.
func (t *tabulation) areaNames(ctx context.Context, source scan.Source, area *schema.Entity) (map[string]string, error) {
	label := area.Own(area.LabelVariable)
	if label == nil {
		return nil, nil
	}
	columns := []table.Column{{Role: table.Code, Entity: area}, {Role: table.Variable, Entity: area, Variable: label}}
	areas, err := source.Scan(ctx, scan.Request{Entity: area, Selection: t.Selection, Columns: columns})
	if kind := fault.KindOf(err); kind == fault.DatabaseOpen || kind == fault.VariableAmbiguity {
		return nil, nil // the counts do not depend on the names
	} else if err != nil {
		return nil, err
	}
	names := map[string]string{}
	return names, scan.Map(ctx, areas, func(v *column.Vector, batch scan.Batch) (texts [2][]string, err error) {
		for i, c := range columns {
			if err := batch.Column(c, false, v); err != nil {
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
