package tabulate

import (
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// findPercentDimensions matches the names in Percent to dimensions.
func (t *tabulation) findPercentDimensions(source scan.Source, e *schema.Entity) error {
	for _, name := range t.Percent {
		c, err := scan.Dimension(source, e, name)
		if err != nil {
			return err
		}
		isIt := func(by layout.Column) bool {
			return by.Role == c.Role && by.Entity == c.Entity && by.Variable == c.Variable
		}
		d := slices.IndexFunc(t.by, isIt)
		if d < 0 {
			return fault.New(fault.Usage, "`percent` names %s, which is not in `by`", name)
		}
		t.percentOver = append(t.percentOver, uint32(d))
	}
	return nil
}

// percentages gives each cell its share of those that differ from it only in the percent dimensions.
// A cell that is null in one of those is outside the base. If a base has a blank cell, none of it has a percentage:
// any would reveal the base, and with it what is hidden.
func (t *tabulation) percentages(found *cells, blank []bool) *column.Values {
	inBase := slices.Repeat([]bool{true}, found.len())
	for _, d := range t.percentOver {
		isValid := t.validValues(int(d), found)
		for cell, number := range found.numbers[d] {
			inBase[cell] = inBase[cell] && isValid[number]
		}
	}
	size := func(cell uint32) float64 {
		if t.weight != nil {
			return found.reals[0][cell]
		}
		return float64(found.counts()[cell])
	}
	others := slices.DeleteFunc(found.allDimensions(), func(d uint32) bool { return slices.Contains(t.percentOver, d) })
	order := found.order(others)
	starts := found.runStarts(order, others)
	out := &column.Values{Type: column.Float64, Reals: make([]float64, found.len())}
	out.States = slices.Repeat([]column.State{column.Missing}, found.len())
	for len(order) > 0 {
		length := 1 + slices.Index(starts[1:], true)
		base := slices.DeleteFunc(slices.Clone(order[:length]), func(cell uint32) bool { return !inBase[cell] })
		order = order[length:]
		starts = starts[length:]
		var total float64
		for _, cell := range base {
			total += size(cell)
		}
		if total == 0 || slices.ContainsFunc(base, func(cell uint32) bool { return blank[cell] }) {
			continue
		}
		for _, cell := range base {
			out.Reals[cell] = 100 * size(cell) / total
			out.States[cell] = column.Valid
		}
	}
	return out
}
