package tabulate

import (
	"fmt"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/model/column"
)

// shown is what a table says of its cells besides their totals.
type shown struct {
	// blank marks the rows that are hidden or zero, which look alike.
	blank []bool
	// percent is nil unless it is wanted.
	percent *column.Values
	hidden  *result.Hidden
}

// suppress works out the percentages and then drops the small cells, but for those that are listed even when empty.
func (t *tabulation) suppress(found *cells) shown {
	s := shown{blank: make([]bool, found.len())}
	if t.Suppress > 0 {
		s.hidden = &result.Hidden{}
	}
	var kept []uint32
	for cell, count := range found.counts() {
		s.blank[cell] = count < t.Suppress
		if s.blank[cell] && count > 0 {
			s.hidden.Cells++
			s.hidden.Records += count
		}
		if !s.blank[cell] || (t.Zeros && found.ints[t.listed][cell] > 0) {
			kept = append(kept, uint32(cell))
		}
	}
	if t.percentOver != nil {
		s.percent = t.percentages(found, s.blank)
	}
	if len(kept) == found.len() {
		return s
	}
	found.keep(kept)
	s.blank = pick(s.blank, kept)
	if s.percent != nil {
		s.percent.Reals = pick(s.percent.Reals, kept)
		s.percent.States = pick(s.percent.States, kept)
	}
	return s
}

func (s shown) notes(smallest int64) []string {
	if s.hidden == nil || s.hidden.Cells == 0 {
		return nil
	}
	const format = "cells of fewer than %d records are hidden: %d of them, with %d records in all"
	return []string{fmt.Sprintf(format, smallest, s.hidden.Cells, s.hidden.Records)}
}
