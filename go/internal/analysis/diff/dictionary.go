package diff

import (
	"maps"
	"slices"
	"strings"

	"rxdb/go/internal/model/schema"
)

// fact is one thing that a dictionary says of a table or a variable.
type fact[T any] struct {
	field string
	of    func(T) string
}

// The facts that shape the rows, those that describe them, and those that are only words.
// Widths are not among them: they say how a value is stored.
var (
	tableShape = []fact[*schema.Entity]{
		{"name", tableName},
		{"parent", parentName},
		{"kind", entityKind},
	}
	tableMeaning = []fact[*schema.Entity]{
		{"alias", func(e *schema.Entity) string { return e.Alias }},
		{"weight", func(e *schema.Entity) string { return e.WeightVariable }},
	}
	tableWords = []fact[*schema.Entity]{
		{"label", func(e *schema.Entity) string { return e.Label }},
	}
	variableShape = []fact[*schema.Variable]{
		{"name", func(v *schema.Variable) string { return v.Name }},
		{"type", func(v *schema.Variable) string { return string(v.Kind) }},
	}
	variableMeaning = []fact[*schema.Variable]{
		{"alias", func(v *schema.Variable) string { return v.Alias }},
		{"ranges", ranges},
		{"missing", func(v *schema.Variable) string { return specialCode(v, v.Missing) }},
		{"not_applicable", func(v *schema.Variable) string { return specialCode(v, v.NotApplicable) }},
		{"decisions", decisions},
	}
	variableWords = []fact[*schema.Variable]{
		{"label", func(v *schema.Variable) string { return v.Label }},
		{"group", func(v *schema.Variable) string { return v.Group }},
		{"documentation", func(v *schema.Variable) string { return v.Documentation }},
	}
)

// tableName is "" for the root, whose name is in no key or column.
func tableName(e *schema.Entity) string {
	if e.IsRoot() {
		return ""
	}
	return e.Name
}

func parentName(e *schema.Entity) string {
	if e.IsRoot() {
		return ""
	}
	return strings.ToUpper(tableName(e.Parent))
}

func entityKind(e *schema.Entity) string {
	if e.IsRecord() {
		return "records"
	}
	return "areas"
}

func ranges(v *schema.Variable) string {
	var texts []string
	for _, r := range v.Ranges {
		texts = append(texts, schema.FormatCode(r.Min)+" to "+schema.FormatCode(r.Max))
	}
	return strings.Join(texts, ", ")
}

func specialCode(v *schema.Variable, code *float64) string {
	if code == nil {
		return ""
	}
	return schema.FormatCode(v.ValueOf(*code))
}

func decisions(v *schema.Variable) string {
	var texts []string
	for _, decision := range v.Decisions {
		texts = append(texts, decision.Code+" is "+decision.State)
	}
	return strings.Join(texts, ", ")
}

// addChanges lists the facts that differ. With onlyStated, one that a side leaves empty is taken as unknown.
func addChanges[T any](into *[]Change, name string, pair [2]T, facts []fact[T], onlyStated bool) {
	for _, f := range facts {
		addChange(into, Change{Name: name, Field: f.field, A: f.of(pair[0]), B: f.of(pair[1])}, onlyStated)
	}
}

func addChange(into *[]Change, change Change, onlyStated bool) {
	unknown := onlyStated && (change.A == "" || change.B == "")
	if change.A != change.B && !unknown {
		*into = append(*into, change)
	}
}

func (c *comparison) describeTable(pair entities) {
	name := pair[0].Name
	addChanges(&c.report.Tables.Changed, name, pair, tableShape, false)
	if !c.RowsOnly {
		addChanges(&c.report.Tables.Changed, name, pair, tableMeaning, c.partial)
		addChanges(&c.report.Labels, name, pair, tableWords, c.partial)
	}
}

func (c *comparison) describeVariable(pair [2]*schema.Variable) {
	name := pair[0].FullName()
	addChanges(&c.report.Variables.Changed, name, pair, variableShape, false)
	if c.RowsOnly {
		return
	}
	addChanges(&c.report.Variables.Changed, name, pair, variableMeaning, c.partial)
	addChanges(&c.report.Labels, name, pair, variableWords, c.partial)
	labels := map[string][2]string{}
	for side, v := range pair {
		for _, category := range v.ValueLabels() {
			both := labels[category.Code]
			both[side] = category.Label
			labels[category.Code] = both
		}
	}
	for _, code := range slices.SortedFunc(maps.Keys(labels), schema.CompareCodes) {
		change := Change{Name: name, Field: "value_label", Code: &code, A: labels[code][0], B: labels[code][1]}
		addChange(&c.report.Labels, change, c.partial)
	}
}
