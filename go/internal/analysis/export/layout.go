package export

import (
	"context"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// format is what a statistical package's files can hold.
type format struct {
	nameBytes, labelBytes int
	// valueLabelBytes is 0 for a format with neither value labels nor kinds of missing value.
	valueLabelBytes int
	reserved        *regexp.Regexp
}

var formats = map[string]format{
	"sav": {
		nameBytes:       64,
		labelBytes:      255,
		valueLabelBytes: 120,
		reserved:        regexp.MustCompile(`^(?i:ALL|AND|BY|EQ|GE|GT|LE|LT|NE|NOT|OR|TO|WITH)$`),
	},
	"dta": {
		// Stata allows 32, but pyreadstat names a set of value labels by adding a number to its variable's name.
		nameBytes:       28,
		labelBytes:      80,
		valueLabelBytes: 32000,
		reserved:        regexp.MustCompile(`^(byte|double|float|if|in|int|long|str\d*|strL|using|with)$`),
	},
	"xpt": {
		nameBytes:  32,
		labelBytes: 255,
		reserved:   regexp.MustCompile(`^$`),
	},
}

// What a cell costs on its way through Arrow, pandas and ReadStat, with a margin.
const (
	bytesPerNumber = 32
	bytesPerText   = 160
)

// LayoutRequest says which format to lay a table out for.
type LayoutRequest struct {
	Format string `json:"format"`
	// MemoryLimit is in bytes; 0 is the memory available.
	MemoryLimit int64 `json:"memory_limit"`
}

// Column says how one column is to be written.
type Column struct {
	Name  string `json:"name"` // legal in the format
	Label string `json:"label"`
	// Values and States index the columns of the table to write. States is -1 where nulls are all alike.
	Values        int               `json:"values"`
	States        int               `json:"states"`
	Categories    []schema.Category `json:"categories"`
	Missing       *float64          `json:"missing"`
	NotApplicable *float64          `json:"not_applicable"`
	// NoAnswers are codes among the values, which the file must declare missing.
	NoAnswers []schema.Decision `json:"no_answers"`
}

// Layout refuses a table that would not fit in memory, since ReadStat writes whole tables. Otherwise it
// returns the table to write, which has codes and states where the format can label them, and its columns.
func Layout(ctx context.Context, table *result.Table, request LayoutRequest) (*result.Table, []Column, error) {
	f, ok := formats[request.Format]
	if !ok {
		return nil, nil, fault.New(fault.Usage, "there is no format %q", request.Format)
	}
	if err := checkMemory(ctx, table, request); err != nil {
		return nil, nil, err
	}
	written := table.Borrowed()
	if f.takesCodesOf(table) {
		var err error
		if written, err = table.Coded(ctx); err != nil {
			return nil, nil, err
		}
	}
	names := make([]string, table.Schema.NumFields())
	for i, field := range table.Schema.Fields() {
		names[i] = field.Name
	}
	columns := make([]Column, len(names))
	for i, name := range f.legalNames(names) {
		c := f.describe(table, written, i)
		c.Name = name
		if c.Label == "" && name != names[i] {
			c.Label = cut(names[i], f.labelBytes)
		}
		columns[i] = c
	}
	return written, columns, nil
}

func (f format) hasValueLabels() bool { return f.valueLabelBytes > 0 }

// takesCodesOf reports whether a table is written in its Coded form.
func (f format) takesCodesOf(table *result.Table) bool {
	return f.hasValueLabels() && table.Coded != nil
}

// describe finds a table's column in the table that is written, and says what its codes mean.
func (f format) describe(table, written *result.Table, i int) Column {
	c := Column{Values: i, States: -1, Categories: []schema.Category{}}
	coded := f.takesCodesOf(table)
	if coded {
		name := table.Schema.Field(i).Name
		c.Values = written.Schema.FieldIndices(name)[0]
		c.States = stateColumn(written, name)
	}
	v := table.Variable(i)
	if v == nil {
		return c
	}
	c.Label = cut(v.Label, f.labelBytes)
	c.Missing = v.NullCode(column.Missing)
	c.NotApplicable = v.NullCode(column.NotApplicable)
	if coded {
		c.NoAnswers = v.NoAnswers()
	}
	holdsCodes := written.Schema.Field(c.Values).Type.ID() != arrow.DICTIONARY
	if f.hasValueLabels() && holdsCodes {
		for _, category := range v.PaddedLabels() {
			label := cut(category.Label, f.valueLabelBytes)
			c.Categories = append(c.Categories, schema.Category{Code: category.Code, Label: label})
		}
	}
	return c
}

// stateColumn finds the states of a column, whose name takes underscores where a variable has it already.
func stateColumn(coded *result.Table, name string) int {
	for i, field := range coded.Schema.Fields() {
		named := strings.TrimRight(field.Name, "_") == name+layout.StateSuffix
		if named && field.Type.ID() == arrow.DICTIONARY {
			return i
		}
	}
	return -1
}

func checkMemory(ctx context.Context, table *result.Table, request LayoutRequest) error {
	rows, err := table.Count(ctx)
	if err != nil {
		return err
	}
	var need int64
	for _, field := range table.Schema.Fields() {
		if id := field.Type.ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.DICTIONARY {
			need += rows * bytesPerNumber
		} else {
			need += rows * bytesPerText
		}
	}
	limit := request.MemoryLimit
	if limit == 0 {
		limit = memory.Usable()
	}
	if need > limit && limit != 0 {
		return fault.New(fault.Usage,
			"writing %d rows of %d columns as %s needs about %d MB of memory, and %d MB is available; "+
				"take fewer columns, export one area at a time with a selection, "+
				"or write CSV, which needs almost none",
			rows, table.Schema.NumFields(), request.Format, need>>20+1, limit>>20)
	}
	return nil
}

// cut shortens text to a number of bytes, at a whole character.
func cut(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }
