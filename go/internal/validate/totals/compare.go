// Package totals compares a dataset's counts per area with a published table of totals.
package totals

import (
	"context"
	"fmt"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// Request names the file of totals: CSV or .xlsx.
type Request struct {
	Path string `json:"controls"`
	// Columns maps headings to entities, where the headings do not say: an area for codes, a record entity for counts.
	// "PERSONA WHERE P02 = 1" counts only the rows that meet the condition.
	Columns map[string]string `json:"control_columns"`
	// Sheet chooses among the sheets of a workbook.
	Sheet string `json:"control_sheet"`
	// CountWhere is needed if a column has a condition. Conditions are evaluated in a layer that this may not import.
	CountWhere Counter `json:"-"`
}

// Counter counts the rows of e that meet a condition, without weights, by the full code of their area.
type Counter func(
	ctx context.Context, d *dataset.Dataset, area, e *schema.Entity, where string,
) (map[string]int64, error)

// Result is the comparison. It counts rows, without weights.
type Result struct {
	Area string `json:"area"`
	// Sheet is empty for a CSV file.
	Sheet         string   `json:"sheet"`
	IgnoredSheets []string `json:"ignored_sheets"`
	// Columns maps each heading that was used to its entity, with any condition. Ignored has the others.
	Columns        map[string]string `json:"columns"`
	Ignored        []string          `json:"ignored_columns"`
	Compared       int               `json:"areas_compared"`
	Differences    []Difference      `json:"differences"`
	OnlyInControls []string          `json:"only_in_controls"`
	OnlyInDataset  []string          `json:"only_in_dataset"`
	Skipped        []Row             `json:"skipped_rows"`
	// Unexplained has the rows with counts that are neither an area nor a total or part of others. They fail the check.
	Unexplained []Row `json:"unexplained_rows"`
}

// Row is a row of the file that was not compared as it stands.
type Row struct {
	Number int    `json:"row"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

func (r Row) String() string { return fmt.Sprintf("row %d (%.200q) %s", r.Number, r.Text, r.Reason) }

// Difference is a count that is not the published one.
type Difference struct {
	Code     string `json:"code"`
	Entity   string `json:"entity"`
	Expected int64  `json:"expected"`
	Actual   int64  `json:"actual"`
	// Column is the heading, and Where its condition. Both are empty for a column that counts every row.
	Column string `json:"column,omitempty"`
	Where  string `json:"where,omitempty"`
}

func newDifference(code string, h heading, expected, actual int64) Difference {
	d := Difference{Code: code, Entity: h.entity.Name, Expected: expected, Actual: actual}
	if h.where != "" {
		d.Column = h.text
		d.Where = h.where
	}
	return d
}

func (d Difference) describe(area string) string {
	counted := d.Entity
	published := "the controls say"
	if d.Where != "" {
		counted += " where " + d.Where
		published = fmt.Sprintf("the column %q says", d.Column)
	}
	return fmt.Sprintf("%s %s has %d rows of %s, and %s %d (%+d)",
		area, d.Code, d.Actual, counted, published, d.Expected, d.Actual-d.Expected)
}

// Failures says what is wrong, one thing to a line.
func (r *Result) Failures() (lines []string) {
	for _, d := range r.Differences {
		lines = append(lines, d.describe(r.Area))
	}
	for _, code := range r.OnlyInControls {
		lines = append(lines, fmt.Sprintf("%s %s is in the controls but not in the dataset", r.Area, code))
	}
	for _, code := range r.OnlyInDataset {
		lines = append(lines, fmt.Sprintf("%s %s is in the dataset but not in the controls", r.Area, code))
	}
	for _, row := range r.Unexplained {
		lines = append(lines, row.String())
	}
	return lines
}

// Compare reads the totals and counts the dataset's rows in the same areas.
func Compare(ctx context.Context, d *dataset.Dataset, request Request) (*Result, error) {
	db, err := duckdb.Open(ctx, d.Views(), 0)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	c := &census{dataset: d, db: db, levels: map[*schema.Entity]*level{}, countWhere: request.CountWhere}
	result, err := compareFile(ctx, c, request)
	if fault.KindOf(err) == fault.Usage {
		return nil, fault.New(fault.Usage, "cannot use the controls in %s: %v", request.Path, err)
	}
	return result, err
}

func compareFile(ctx context.Context, c *census, request Request) (*Result, error) {
	table, err := findTable(ctx, c, request)
	if err != nil {
		return nil, err
	}
	published, err := table.totals()
	if err != nil {
		return nil, inSheet(table.name, err)
	}
	r, err := published.compare(ctx, c)
	if err != nil {
		return nil, err
	}
	// A wrong count also upsets the totals around it, and is then the thing to report.
	if published.uncoded != nil && len(r.Differences) == 0 {
		return nil, inSheet(table.name, published.uncoded)
	}
	return r, nil
}

func (t *totals) compare(ctx context.Context, c *census) (*Result, error) {
	r := &Result{
		Area: t.level.entity.Name, Sheet: t.name, IgnoredSheets: t.otherSheets,
		Differences: []Difference{}, OnlyInControls: []string{}, OnlyInDataset: []string{},
		Skipped: t.skipped, Unexplained: t.unexplained,
	}
	r.Columns, r.Ignored = t.columnsUsed()
	actual := make([]map[string]int64, len(t.countColumns))
	for i, column := range t.countColumns {
		var err error
		actual[i], err = c.counts(ctx, t.level.entity, t.headings[column])
		if err != nil {
			return nil, err
		}
	}
	for _, code := range t.order {
		if !t.level.present[code] {
			r.OnlyInControls = append(r.OnlyInControls, code)
			continue
		}
		r.Compared++
		for i, expected := range t.counts[code] {
			if expected != actual[i][code] {
				h := t.headings[t.countColumns[i]]
				r.Differences = append(r.Differences, newDifference(code, h, expected, actual[i][code]))
			}
		}
	}
	for _, code := range t.level.codes {
		if t.counts[code] == nil {
			r.OnlyInDataset = append(r.OnlyInDataset, code)
		}
	}
	return r, nil
}
