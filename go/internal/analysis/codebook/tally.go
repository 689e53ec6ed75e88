package codebook

import (
	"cmp"
	"math"
	"slices"

	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

const (
	// mostBars is how many values of a variable get a bar each.
	mostBars = 25
	// mostCounted is how many distinct values are told apart, which bounds the memory.
	mostCounted = 10_000
)

// Bar is one line of a variable's frequencies.
type Bar struct {
	Code, Label string
	Rows        int64
	// Percent is of all the entity's rows.
	Percent float64
	IsNull  bool
}

// tally counts one variable's values.
type tally struct {
	column layout.Column
	// labelled is the variable with any labels that came with its data.
	labelled *schema.Variable
	states   [len(column.StateNames)]int64
	values   column.Dictionary
	rows     []int64 // of each of the values
	// low and high bound the finite numbers.
	low, high float64
	bins      *bins
}

func newTally(c layout.Column) *tally {
	t := &tally{column: c, low: math.Inf(1), high: math.Inf(-1)}
	t.values.Reset(c.Type())
	return t
}

func (t *tally) add(values *column.Values, entry int, rows int64) {
	state := values.State(entry)
	t.states[state] += rows
	if state != column.Valid {
		return
	}
	if number, ok := finite(values, entry); ok {
		t.low = min(t.low, number)
		t.high = max(t.high, number)
	}
	if t.overflowed() {
		return
	}
	i := t.values.Add(values, entry)
	if i == len(t.rows) {
		t.rows = append(t.rows, 0)
	}
	t.rows[i] += rows
}

func finite(values *column.Values, entry int) (float64, bool) {
	if values.Type == column.Text || values.State(entry) != column.Valid {
		return 0, false
	}
	number := values.Number(entry)
	return number, !math.IsNaN(number) && !math.IsInf(number, 0)
}

func (t *tally) overflowed() bool { return len(t.rows) > mostCounted }

func (t *tally) needsBins() bool {
	hasSpan := t.low < t.high && !math.IsInf(t.high-t.low, 0)
	return len(t.rows) > mostBars && !t.labelled.Categorical() && hasSpan
}

func (t *tally) addToBin(values *column.Values, entry int, rows int64) {
	if number, ok := finite(values, entry); ok {
		t.bins.add(number, rows)
	}
}

// bars lists the values, then any that they leave out, then the nulls.
func (t *tally) bars(language words.Language) (bars []Bar) {
	rest := Bar{Label: words.OtherValues.In(language), Rows: t.states[column.Valid]}
	switch {
	case t.bins != nil:
		bars = t.bins.bars(language)
	case len(t.rows) <= mostBars, t.labelled.Categorical() && !t.overflowed():
		bars = t.commonest()
	default: // names and identifiers
		rest.Label = words.States[column.Valid].In(language)
	}
	for _, bar := range bars {
		rest.Rows -= bar.Rows
	}
	if rest.Rows > 0 {
		bars = append(bars, rest)
	}
	total := t.states[column.Valid]
	for _, state := range column.NullStates {
		if rows := t.states[state]; rows > 0 {
			bars = append(bars, Bar{Label: words.States[state].In(language), Rows: rows, IsNull: true})
			total += rows
		}
	}
	for i := range bars {
		bars[i].Percent = 100 * float64(bars[i].Rows) / float64(total)
	}
	return bars
}

// commonest gives bars to the values that have most rows, in the order of their codes.
func (t *tally) commonest() (bars []Bar) {
	byCode := func(i, j uint32) int { return t.values.Compare(int(i), &t.values.Values, int(j)) }
	entries := slices.Clone(column.Ascending(len(t.rows)))
	slices.SortFunc(entries, func(i, j uint32) int { return cmp.Or(cmp.Compare(t.rows[j], t.rows[i]), byCode(i, j)) })
	entries = entries[:min(len(entries), mostBars)]
	slices.SortFunc(entries, byCode)
	labeller := t.labelled.Labeller()
	for _, entry := range entries {
		code := t.values.Format(int(entry))
		bars = append(bars, Bar{Code: code, Label: labeller.Label(code), Rows: t.rows[entry]})
	}
	return bars
}
