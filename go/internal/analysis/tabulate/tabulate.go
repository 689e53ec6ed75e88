// Package tabulate counts records by variables and areas.
package tabulate

import (
	"context"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/derive"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Request is what to count.
type Request struct {
	Entity string `json:"entity"`
	// By names variables and areas along the entity's ancestry.
	By        []string         `json:"by"`
	Selection []selection.Area `json:"selection"`
	// Where is a condition on the rows, or nil.
	Where *string `json:"where"`
	// Weight is a numeric variable; the default is the one that the dictionary declares.
	Weight string `json:"weight"`
	// Unweighted turns a declared weight off.
	Unweighted bool `json:"unweighted"`
	// Mean and Sum name numeric variables.
	Mean []string `json:"mean"`
	Sum  []string `json:"sum"`
	// Percent names those of By over which percentages add up to 100.
	Percent []string `json:"percent"`
	// Zeros gives a row to each combination of areas and categories, even if it has no records.
	Zeros bool `json:"zeros"`
	// Labels gives categorical variables as labels rather than as codes beside labels.
	Labels bool `json:"labels"`
	// Suppress hides cells of fewer records, so that they look like empty ones:
	// they have no row or, with Zeros, a blank one.
	Suppress int64 `json:"suppress"`
	// SkipUnavailable counts without the dictionary's weight if that cannot be read.
	SkipUnavailable bool `json:"skip_unavailable"`
}

// tabulation is a request with its names resolved.
type tabulation struct {
	Request
	by          []layout.Column
	weight      *layout.Column
	quantities  []*quantity
	percentOver []uint32 // dimensions
	records     *scan.Scan
	// ints and reals are how many totals a cell has. With Zeros, the int at listed marks a cell that always has a row.
	ints, reals, listed int
}

// Run counts, and returns a row for each combination that occurs, in order.
func Run(ctx context.Context, source scan.Source, request Request) (*result.Table, error) {
	e, err := scan.Entity(source, request.Entity)
	if err != nil {
		return nil, err
	}
	if request.Suppress < 0 {
		return nil, fault.New(fault.Usage, "suppress is the smallest count to show, and cannot be negative")
	}
	t := &tabulation{Request: request}
	t.Zeros = t.Zeros || (len(t.By) == 0 && t.Suppress == 0) // a count of none is 0
	if t.by, err = dimensions(source, e, request.By); err != nil {
		return nil, err
	}
	if err := t.findPercentDimensions(source, e); err != nil {
		return nil, err
	}
	if err := t.findWeight(source, e); err != nil {
		return nil, err
	}
	skipped, err := t.skipWeight(ctx, source, e)
	if err != nil {
		return nil, err
	}
	if err := t.layOutTotals(source, e); err != nil {
		return nil, err
	}
	found, err := t.count(ctx, source, e)
	if err != nil {
		return nil, err
	}
	table, err := t.table(ctx, source, found)
	if err != nil {
		return nil, err
	}
	table.Notes = append(table.Notes, skipped.Notes(e)...)
	return table, nil
}

func (t *tabulation) layOutTotals(source scan.Source, e *schema.Entity) error {
	t.ints = 1
	if t.weight != nil {
		t.reals = 1
	}
	if t.Zeros {
		t.listed = t.ints
		t.ints++
	}
	return t.addQuantities(source, e)
}

func (t *tabulation) count(ctx context.Context, source scan.Source, e *schema.Entity) (_ *cells, err error) {
	columns := slices.Clone(t.by)
	if t.weight != nil {
		columns = append(columns, *t.weight)
	}
	for _, q := range t.quantities {
		columns = append(columns, q.Column)
	}
	wanted := scan.Request{Entity: e, Selection: t.Selection, Columns: columns, Labels: true}
	filter := derive.Filter{Where: t.Where}
	if t.records, err = filter.Scan(ctx, source, wanted); err != nil {
		return nil, err
	}
	found := newCells(len(t.by), t.ints, t.reals)
	if err := scan.Map(ctx, t.records, t.countBatch, found.add); err != nil {
		return nil, err
	}
	found.compact()
	if t.Zeros {
		err = t.addZeros(ctx, source, found)
	}
	return found, err
}

// skipWeight drops a weight that cannot be read, the only variable that the user may not have named.
func (t *tabulation) skipWeight(ctx context.Context, source scan.Source, e *schema.Entity) (scan.Skipped, error) {
	if !t.SkipUnavailable || t.Weight != "" || t.weight == nil {
		return nil, nil
	}
	skipped, err := scan.Skip(ctx, source, e, []layout.Column{*t.weight})
	if len(skipped) > 0 {
		t.weight = nil
	}
	return skipped, err
}

func dimensions(source scan.Source, e *schema.Entity, names []string) (by []layout.Column, _ error) {
	for _, name := range names {
		c, err := dimension(source, e, name)
		if err != nil {
			return nil, err
		}
		sameName := func(other layout.Column) bool { return strings.EqualFold(other.Name, c.Name) }
		if slices.ContainsFunc(by, sameName) {
			return nil, fault.New(fault.Usage, "%q is asked for twice", c.Name)
		}
		by = append(by, c)
	}
	return by, nil
}

func dimension(source scan.Source, e *schema.Entity, name string) (layout.Column, error) {
	c, err := scan.Dimension(source, e, name)
	if err == nil && c.Role == layout.State {
		err = fault.New(fault.Usage, "tabulate by %s itself: its states are rows of their own", c.Variable.Name)
	}
	return c, err
}

func (t *tabulation) findWeight(source scan.Source, e *schema.Entity) error {
	name := t.Weight
	if declared := e.Weight(); name == "" && declared != nil && !t.Unweighted {
		name = declared.Reference()
	}
	if name == "" {
		return nil
	}
	c, err := numeric(source, e, name)
	t.weight = &c
	return err
}
