// Package tabulate counts records by variables and areas.
package tabulate

import (
	"context"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Request is what to count.
type Request struct {
	Entity string `json:"entity"`
	// By names variables and areas along the entity's ancestry.
	By        []string         `json:"by"`
	Selection []selection.Area `json:"selection"`
	// Weight is a numeric variable; the default is the one that the dictionary declares.
	Weight string `json:"weight"`
	// Labels gives categorical variables as labels rather than as codes beside labels.
	Labels bool `json:"labels"`
	// Suppress leaves out cells of fewer records. A blanked count would still
	// show that someone with those traits lives there, as empty cells have no row.
	Suppress int64 `json:"suppress"`
	// SkipUnavailable counts without the dictionary's weight if that cannot be read.
	SkipUnavailable bool `json:"skip_unavailable"`
}

// tabulation is a request with its names resolved.
type tabulation struct {
	Request
	by      []layout.Column
	weight  *layout.Column
	records *scan.Scan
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
	if t.by, err = dimensions(source, e, request.By); err != nil {
		return nil, err
	}
	if t.weight, err = weight(source, e, request.Weight); err != nil {
		return nil, err
	}
	skipped, err := t.skipWeight(ctx, source, e)
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(t.by)
	if t.weight != nil {
		columns = append(columns, *t.weight)
	}
	wanted := scan.Request{Entity: e, Selection: request.Selection, Columns: columns, Labels: true}
	t.records, err = source.Scan(ctx, wanted)
	if err != nil {
		return nil, err
	}
	found := newCells(len(t.by))
	if err := scan.Map(ctx, t.records, t.countBatch, found.add); err != nil {
		return nil, err
	}
	found.compact(request.Suppress)
	table, err := t.table(ctx, source, found)
	if err != nil {
		return nil, err
	}
	table.Notes = append(table.Notes, skipped.Notes(e)...)
	return table, nil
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

// dimension takes an area's bare name for its full code, even if a variable has that name too:
// such a variable is the local code, which would merge areas of different parents.
func dimension(source scan.Source, e *schema.Entity, name string) (layout.Column, error) {
	if area, err := source.Schema().Entity(name); err == nil && area.Area && area.Contains(e) {
		return layout.Column{Name: strings.TrimSpace(name), Role: layout.Code, Entity: area}, nil
	}
	c, err := scan.Column(source, e, name)
	if err == nil && c.Role == layout.State {
		err = fault.New(fault.Usage, "tabulate by %s itself: its states are rows of their own", c.Variable.Name)
	}
	return c, err
}

func weight(source scan.Source, e *schema.Entity, name string) (*layout.Column, error) {
	if declared := e.Weight(); name == "" && declared != nil {
		name = declared.Reference()
	}
	if name == "" {
		return nil, nil
	}
	c, err := scan.Column(source, e, name)
	if err != nil {
		return nil, err
	}
	if c.Role != layout.Variable || c.Type() == column.Text {
		return nil, fault.New(fault.Usage, "the weight %s is not a numeric variable", name)
	}
	return &c, nil
}
