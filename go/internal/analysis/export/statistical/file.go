package statistical

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/arrowio"
	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// file is a table laid out for a format.
type file struct {
	*format
	*output.Job
	// table is the one that is read, which has codes and states where the job's has them behind it.
	table  *result.Table
	fields []*field
	rows   int64
}

// write lays a job's table out, and has a format's writer write it.
func (f *format) write(ctx context.Context, job *output.Job, writeFile func(context.Context, *file) error) error {
	table, err := job.Repeatable(ctx)
	if err != nil {
		return err
	}
	defer table.Close()
	out := &file{format: f, Job: job, table: table}
	wantsLabels := slices.ContainsFunc(table.Schema.Fields(), isCategory)
	// A format without value labels has no other place for the labels or codes that were asked for.
	isWrittenAsRead := f.valueLabelBytes == 0 && (wantsLabels || table.HasCodes)
	if table.Coded != nil && !isWrittenAsRead {
		if out.table, err = table.Coded(ctx); err != nil {
			return err
		}
		defer out.table.Close()
	}
	for i := range table.Schema.Fields() {
		out.fields = append(out.fields, out.newField(i, out.table != table))
	}
	if err := out.surveyAll(ctx); err != nil {
		return err
	}
	out.table.Rows = out.rows // which a filter left unknown, and progress needs
	if err := out.settle(wantsLabels); err != nil {
		return err
	}
	return writeFile(ctx, out)
}

func isCategory(f arrow.Field) bool { return arrow.TypeEqual(f.Type, arrowio.CategoryType) }

func (f *file) newField(i int, isCoded bool) *field {
	name := f.Table.Schema.Field(i).Name
	c := &field{column: name, label: f.Table.Label(i, f.Language), values: i, states: -1}
	if isCoded {
		c.values = f.table.Schema.FieldIndices(name)[0]
	}
	stored := f.table.Schema.Field(c.values)
	c.kind = kindOf(stored.Type)
	v := f.Table.Variable(i)
	if v != nil && v.ReadsNulls() && f.Table.Coded != nil && !isCoded && !f.Table.HasCodes {
		f.Note(name, "with labels as text, special codes are left empty")
	}
	if v == nil || isCategory(stored) {
		return c
	}
	c.variable = v
	c.labels = v.PaddedLabels()
	if isCoded && v.ReadsNulls() {
		c.states = stateColumn(f.table, v)
		c.specials = specialsOf(v, f.Language)
	}
	return c
}

func stateColumn(coded *result.Table, v *schema.Variable) int {
	return slices.IndexFunc(coded.Origins, func(c layout.Column) bool {
		return c.Role == layout.State && c.Variable.FullName() == v.FullName()
	})
}

func specialsOf(v *schema.Variable, language words.Language) (specials []special) {
	labeller := v.Labeller()
	for _, state := range column.NullStates {
		s := special{label: words.States[state].In(language)}
		if code := v.NullCode(state); code != nil {
			s.number = *code
			s.code = schema.FormatCode(*code)
			s.label = cmp.Or(labeller.Label(schema.FormatCode(v.ValueOf(*code))), s.label)
			s.isWanted = true
		}
		specials = append(specials, s)
	}
	for _, decision := range v.NoAnswers() {
		s := special{code: decision.Code, label: cmp.Or(labeller.Label(decision.Code), decision.Code), isWanted: true}
		s.number, _ = strconv.ParseFloat(decision.Code, 64)
		specials = append(specials, s)
	}
	return specials
}
