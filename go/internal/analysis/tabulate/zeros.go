package tabulate

import (
	"context"

	"rxdb/go/internal/analysis/labels"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// axis is the values that some dimensions take together, a row each.
type axis struct {
	dimensions []int
	values     []column.Values
}

// addZeros gives every combination of areas and categories a cell, and marks those cells as listed.
func (t *tabulation) addZeros(ctx context.Context, source scan.Source, found *cells) error {
	axes, err := t.axes(ctx, source, found)
	if err != nil {
		return err
	}
	budget := cellBudget(found.width())
	combinations := 1
	for _, a := range axes {
		combinations *= a.values[0].Len()
		if combinations > budget {
			return tooManyCells(budget, len(t.by))
		}
	}
	zeros := newCells(len(t.by), t.ints, t.reals)
	for i := range zeros.ints {
		zeros.ints[i] = make([]int64, combinations)
	}
	for i := range zeros.reals {
		zeros.reals[i] = make([]float64, combinations)
	}
	column.Fill(zeros.ints[t.listed], 1)
	stride := 1
	for _, a := range axes {
		for i, d := range a.dimensions {
			zeros.numbers[d] = repeatNumbers(&a.values[i], &zeros.values[d], stride, combinations)
		}
		stride *= a.values[0].Len()
	}
	if err := found.add(zeros); err != nil {
		return err
	}
	found.compact()
	return nil
}

// repeatNumbers adds values to a dictionary, and cycles through their numbers, each stride times, for so many cells.
func repeatNumbers(values *column.Values, dictionary *column.Dictionary, stride, cells int) []uint32 {
	numberOf := make([]uint32, values.Len())
	for entry := range numberOf {
		numberOf[entry] = uint32(dictionary.Add(values, entry))
	}
	numbers := make([]uint32, cells)
	for cell := range numbers {
		numbers[cell] = numberOf[cell/stride%len(numberOf)]
	}
	return numbers
}

// axes has one for the lowest area, with all that it settles, and one for each other variable.
func (t *tabulation) axes(ctx context.Context, source scan.Source, found *cells) (axes []axis, err error) {
	var lowest *schema.Entity
	for _, c := range t.by {
		if c.Role == layout.Code && (lowest == nil || lowest.Contains(c.Entity)) {
			lowest = c.Entity
		}
	}
	var areas axis
	var columns []layout.Column
	for d, c := range t.by {
		if c.Entity.Contains(lowest) {
			areas.dimensions = append(areas.dimensions, d)
			columns = append(columns, c)
		} else {
			axes = append(axes, axis{dimensions: []int{d}, values: []column.Values{t.categories(d, found)}})
		}
	}
	if lowest == nil {
		return axes, nil
	}
	planned, err := source.Scan(ctx, scan.Request{Entity: lowest, Selection: t.Selection, Columns: columns})
	if err != nil {
		return nil, err
	}
	areas.values, err = scan.Whole(ctx, planned, columns, scan.NoAnswerCodes)
	return append(axes, areas), err
}

// categories lists a dimension's labelled codes and those in cells that are shown.
// A value that only a hidden cell has would give that cell away.
func (t *tabulation) categories(d int, found *cells) column.Values {
	c := t.by[d]
	shown := column.Dictionary{Values: column.Values{Type: c.Type()}}
	isValid := t.validValues(d, found)
	for cell, number := range found.numbers[d] {
		if isValid[number] && found.counts()[cell] >= t.Suppress {
			shown.Add(&found.values[d].Values, int(number))
		}
	}
	if c.Generated() || !t.records.Variable(c.Variable).Categorical() {
		return shown.Values
	}
	return labels.Codes(t.records.Variable(c.Variable), &shown.Values)
}

// validValues says of each value of a dimension whether it is an answer.
func (t *tabulation) validValues(d int, found *cells) []bool {
	values := &found.values[d].Values
	if c := t.by[d]; !c.Generated() {
		values = schema.Recode(values, t.records.Variable(c.Variable).Hiding())
	}
	isValid := make([]bool, values.Len())
	for entry := range isValid {
		isValid[entry] = values.State(entry) == column.Valid
	}
	return isValid
}
