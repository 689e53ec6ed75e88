package tabulate

import (
	"math"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// quantity is a variable of which a mean or a sum is wanted.
type quantity struct {
	layout.Column
	wantsMean, wantsSum bool
	// The places among the cells' reals of its sum and of its valid records, both weighted if the table is.
	total, valid int
	// exact is the place among the ints of an unweighted sum of integers, or 0.
	exact int
}

// addQuantities finds the variables to average and to sum, and gives each its places among the totals.
func (t *tabulation) addQuantities(source scan.Source, e *schema.Entity) error {
	for i, name := range slices.Concat(t.Mean, t.Sum) {
		c, err := numeric(source, e, name)
		if err != nil {
			return err
		}
		sameName := func(q *quantity) bool { return strings.EqualFold(q.Name, c.Name) }
		if !slices.ContainsFunc(t.quantities, sameName) {
			t.quantities = append(t.quantities, &quantity{Column: c, total: t.reals, valid: t.reals + 1})
			t.reals += 2
		}
		q := t.quantities[slices.IndexFunc(t.quantities, sameName)]
		if i < len(t.Mean) {
			q.wantsMean = true
			continue
		}
		q.wantsSum = true
		if t.weight == nil && c.Type() != column.Float64 && q.exact == 0 {
			q.exact = t.ints
			t.ints++
		}
	}
	return nil
}

func numeric(source scan.Source, e *schema.Entity, name string) (layout.Column, error) {
	c, err := scan.Column(source, e, name)
	if err == nil && (c.Role != layout.Variable || c.Type() == column.Text) {
		err = fault.New(fault.Usage, "%s is not a numeric variable", name)
	}
	return c, err
}

// sum gives a batch's cells their totals of the quantity, which is in the scratch's vector.
func (q *quantity) sum(s *scratch, occurring []uint32, found *cells) {
	values := s.vector.Values
	found.reals[q.total] = s.reals.sum(s, occurring, values.Number)
	if len(values.States) > 0 || len(s.weights) > 0 {
		found.reals[q.valid] = s.reals.sum(s, occurring, func(int) float64 { return 1 })
	} else {
		for _, count := range found.counts() {
			found.reals[q.valid] = append(found.reals[q.valid], float64(count))
		}
	}
	if q.exact != 0 {
		found.ints[q.exact] = s.ints.sum(s, occurring, func(entry int) int64 { return values.Ints[entry] })
	}
}

// addQuantity adds the columns of a quantity. Where no record is valid, the mean and the sum are null.
func (t *tabulation) addQuantity(out *output, q *quantity, found *cells) {
	totals, valid := found.reals[q.total], found.reals[q.valid]
	isEmpty := func(cell int) bool { return valid[cell] == 0 }
	if q.wantsMean {
		means := make([]float64, len(totals))
		for cell, total := range totals {
			means[cell] = total / valid[cell]
		}
		out.addTotals("mean_"+q.Name, &column.Values{Type: column.Float64, Reals: means}, isEmpty)
	}
	if q.wantsSum {
		sums := &column.Values{Type: column.Float64, Reals: totals}
		overflows := func(total float64) bool { return math.Abs(total) > math.MaxInt64/2 }
		if q.exact != 0 && !slices.ContainsFunc(totals, overflows) {
			sums = &column.Values{Type: column.Int64, Ints: found.ints[q.exact]}
		}
		out.addTotals("sum_"+q.Name, sums, isEmpty)
	}
	records := &column.Values{Type: column.Float64, Reals: valid}
	if t.weight == nil {
		records = &column.Values{Type: column.Int64}
		for _, count := range valid {
			records.Ints = append(records.Ints, int64(count))
		}
	}
	out.addTotals("valid_"+q.Name, records, nil)
}
