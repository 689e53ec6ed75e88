package plain

import (
	"math"

	"golang.org/x/text/transform"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	// groupBits is how many bits of narrow values are read, and counted, as one number.
	groupBits   = 12
	groupValues = 1 << groupBits
	// rowBits is how many low bits of a group's sum count its rows. The sum of its places in the window is above them.
	rowBits = 20
	// largestTable is how many codes are counted in a table. Greater ones are reported row by row.
	largestTable = 1 << 16
)

// cell is how many rows have a code, and the sum of their places.
type cell struct{ rows, places uint64 }

func oneRowAt(place uint64) cell { return cell{rows: 1, places: place} }

func (c *cell) add(more cell) {
	c.rows += more.rows
	c.places += more.places
}

// groupSums has a sum for each group of neighbours, by their codes end to end.
type groupSums [groupValues]uint64

// tally turns one column's stored numbers into values and states, and reports them.
type tally struct {
	variable *schema.Variable
	report   func(engine.Tally)
	bits     int
	signed   bool
	scale    float64 // 10 to the power of the implied decimals
	codeUnit float64 // stored units in one unit of a special code

	table       []cell     // by code
	groups      *groupSums // of the present window
	perGroup    int
	windowPlace uint64 // of its first row

	decoder transform.Transformer
	fields  []storedField

	singles column.Values
	counts  []int64
	places  []uint64
}

func tableSize(c Column, v *schema.Variable, spans []column.Span) int {
	if c.packed() && c.Bits <= groupBits {
		return 1 << c.Bits
	}
	if c.Storage == "DBL" || v.Kind == schema.String { // these have no codes
		return 0
	}
	rows := 0
	for _, span := range spans {
		rows += span.Hi - span.Lo
	}
	return min(largestTable, rows)
}

func newTally(c Column, v *schema.Variable, tableSize int, report func(engine.Tally)) *tally {
	t := &tally{variable: v, report: report, bits: c.Bits, table: make([]cell, tableSize)}
	t.singles.Type = v.Type
	t.signed = (c.Storage == "INT" || c.Storage == "LNG") && declaresNegative(v)
	t.scale = math.Pow10(v.Decimals)
	t.codeUnit = math.Pow10(v.Decimals - v.CodeDecimals)
	if c.packed() && c.Bits <= groupBits && tableSize > 0 {
		t.perGroup = groupBits / c.Bits
	}
	return t
}

func declaresNegative(v *schema.Variable) bool {
	for _, code := range []*float64{v.Missing, v.NotApplicable} {
		if code != nil && *code < 0 {
			return true
		}
	}
	for _, r := range v.Ranges {
		if r.Min < 0 {
			return true
		}
	}
	return false
}

func (t *tally) addPacked(bits *bitReader, rows int, place uint64) {
	row := 0
	if t.perGroup > 0 {
		fours := rows / t.perGroup / 4
		mark := (place-t.windowPlace)<<rowBits | 1
		bits.addAtGroups(t.groups, fours, uint(t.perGroup*t.bits), mark, uint64(t.perGroup)<<rowBits)
		row = 4 * fours * t.perGroup
	}
	for ; row < rows; row++ {
		t.addCode(bits.next(uint(t.bits)), oneRowAt(place+uint64(row)))
	}
}

func (t *tally) addCode(code uint64, rows cell) {
	if code < uint64(len(t.table)) {
		t.table[code].add(rows)
		return
	}
	t.appendCode(code)
	t.note(rows)
}

func (t *tally) addReal(number float64, rows cell) {
	t.singles.Reals = append(t.singles.Reals, number)
	t.markState(number)
	t.note(rows)
}

// appendCode adds the value that a stored integer stands for.
func (t *tally) appendCode(code uint64) {
	stored := int64(code)
	if t.signed && stored >= 1<<(t.bits-1) {
		stored -= 1 << t.bits
	}
	if t.variable.Type == column.Float64 {
		t.singles.Reals = append(t.singles.Reals, float64(stored)/t.scale)
	} else {
		t.singles.Ints = append(t.singles.Ints, stored)
	}
	t.markState(float64(stored) / t.codeUnit)
}

// markState makes the latest value null, if its code is a special one.
func (t *tally) markState(code float64) {
	v := t.variable
	latest := t.singles.Len() - 1
	switch {
	case v.KeptCodes:
	case v.NotApplicable != nil && code == *v.NotApplicable:
		t.singles.SetState(latest, column.NotApplicable)
	case v.Missing != nil && code == *v.Missing && !v.KeptMissing:
		t.singles.SetState(latest, column.Missing)
	}
}

// note says how many rows have the latest value, and the sum of their places.
func (t *tally) note(c cell) {
	t.counts = append(t.counts, int64(c.rows))
	t.places = append(t.places, c.places)
}

func (t *tally) reportSingles() {
	if len(t.counts) > 0 {
		t.report(engine.Tally{Values: &t.singles, Counts: t.counts, Places: t.places})
	}
	t.singles.Reset(t.variable.Type)
	t.counts = t.counts[:0]
	t.places = t.places[:0]
}

func (t *tally) reportTable() {
	for code, c := range t.table {
		if c.rows > 0 {
			t.appendCode(uint64(code))
			t.note(c)
		}
	}
	t.reportSingles()
}

// splitGroups credits each member of a group to its own code. The first member has the highest bits.
func (t *tally) splitGroups() {
	if t.perGroup == 0 {
		return
	}
	for group, sum := range t.groups {
		if sum == 0 {
			continue
		}
		t.groups[group] = 0
		rows := sum % (1 << rowBits)
		places := sum>>rowBits + rows*t.windowPlace
		for member := t.perGroup - 1; member >= 0; member-- {
			code := group & (1<<t.bits - 1)
			group >>= t.bits
			t.table[code].add(cell{rows: rows, places: places + rows*uint64(member)})
		}
	}
}
