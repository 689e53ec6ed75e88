package derive

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Group is one category of a recoding.
type Group struct {
	Label  string   `json:"label"`
	Codes  []string `json:"codes"`
	Ranges []Range  `json:"ranges"`
}

// Range includes its bounds. A nil one is open.
type Range struct {
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
}

// interval is the numbers that go to a group, which counts from 0.
type interval struct {
	low, high float64
	group     int
}

// recoding is the rule of a variable that groups another's values.
type recoding struct {
	from      layout.Column
	name      string
	intervals []interval // ascending
	// words are the codes that are no numbers.
	words map[string]int
	// entries has each group's number, and then the two nulls.
	entries column.Values
}

func newRecoding(source scan.Source, e *schema.Entity, d Definition, added *schema.Variable) (rule, error) {
	from, err := scan.Dimension(source, e, d.Variable)
	if err != nil {
		return nil, err
	}
	if len(d.Groups) == 0 {
		return nil, fault.New(fault.Usage, "a recoding needs at least one group")
	}
	r := &recoding{from: from, name: added.Name, words: map[string]int{}, entries: column.Values{Type: column.Int32}}
	for i, group := range d.Groups {
		if err := r.addGroup(d.Groups, i); err != nil {
			return nil, err
		}
		r.entries.Ints = append(r.entries.Ints, int64(i+1))
		added.Categories = append(added.Categories, schema.Category{Code: strconv.Itoa(i + 1), Label: group.Label})
	}
	for _, state := range column.NullStates {
		r.entries.AppendNull(state)
	}
	added.Expression = "groups of " + from.Name
	added.HasStates = from.ReadsNulls()
	added.Type = column.Int32
	added.Kind = schema.Integer
	added.Ranges = []schema.Range{{Min: 1, Max: float64(len(d.Groups))}}
	return r, r.refuseOverlaps(d.Groups)
}

func (r *recoding) addGroup(groups []Group, i int) error {
	for _, bounds := range groups[i].Ranges {
		added := interval{low: math.Inf(-1), high: math.Inf(1), group: i}
		added.low = *cmp.Or(bounds.Low, &added.low)
		added.high = *cmp.Or(bounds.High, &added.high)
		if added.low > added.high {
			return fault.New(fault.Usage, "the range of the group %q ends before it begins", groups[i].Label)
		}
		r.intervals = append(r.intervals, added)
	}
	for _, code := range groups[i].Codes {
		earlier, isTaken := r.words[code]
		number, isNumber := numberIn(code)
		switch {
		case isNumber:
			r.intervals = append(r.intervals, interval{low: number, high: number, group: i})
		case r.from.Type() != column.Text:
			return fault.New(fault.Usage, "%s holds numbers, and the group %q has %q; give codes, and not labels",
				r.from.Name, groups[i].Label, code)
		case isTaken && earlier != i:
			return overlap(groups[earlier], groups[i], code)
		default:
			r.words[code] = i
		}
	}
	return nil
}

// plainNumber leaves out what only a programmer takes for a number, such as 1e5 or NaN.
var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// numberIn reads a code, so that the text 05 goes with 5.
func numberIn(code string) (float64, bool) {
	number, err := strconv.ParseFloat(code, 64)
	const exactBelow = 1 << 53
	return number, err == nil && plainNumber.MatchString(code) && math.Abs(number) < exactBelow
}

// refuseOverlaps also joins the intervals of one group that overlap.
func (r *recoding) refuseOverlaps(groups []Group) error {
	slices.SortFunc(r.intervals, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	var apart []interval
	for _, next := range r.intervals {
		if len(apart) == 0 || next.low > apart[len(apart)-1].high {
			apart = append(apart, next)
			continue
		}
		last := &apart[len(apart)-1]
		if last.group != next.group {
			shared := next.low
			if math.IsInf(shared, 0) {
				shared = min(last.high, next.high)
			}
			return overlap(groups[last.group], groups[next.group], schema.FormatCode(shared))
		}
		last.high = max(last.high, next.high)
	}
	r.intervals = apart
	return nil
}

func overlap(a, b Group, code string) error {
	return fault.New(fault.Usage, "the groups %q and %q overlap at %s; a range includes both of its ends",
		a.Label, b.Label, code)
}

func (r *recoding) Columns() []layout.Column               { return []layout.Column{r.from} }
func (r *recoding) begin([]selection.Area) computation     { return r }
func (r *recoding) Prepare(context.Context) error          { return nil }
func (r *recoding) newEvaluator(context.Context) evaluator { return &recoder{recoding: r} }

type recoder struct {
	*recoding
	read column.Vector
}

func (r *recoder) Evaluate(batch scan.Batch, form scan.Form, into *column.Vector) error {
	if err := scan.AsShown(batch, r.from, min(form, scan.States), &r.read); err != nil {
		return err
	}
	values := r.read.Values
	groups := r.entries.Len() - len(column.NullStates)
	numbers := make([]uint32, values.Len())
	var used []bool // found only if some entry is in no group
	for entry := range numbers {
		if state := values.State(entry); state != column.Valid {
			numbers[entry] = uint32(groups + int(state-column.Missing))
			continue
		}
		group, found := r.groupOf(values, entry)
		if !found && used == nil {
			used = r.read.Used()
		}
		if !found && used[entry] {
			const format = "%s has the value %s, in no group of %s; add it to one, or leave it out with `where`"
			return fault.New(fault.Usage, format, r.from.Name, values.Describe(entry), r.name)
		}
		numbers[entry] = uint32(group)
	}
	into.Translate(&r.read, numbers, &r.entries)
	return nil
}

func (r *recoding) groupOf(values *column.Values, entry int) (int, bool) {
	var number float64
	if values.Type != column.Text {
		number = values.Number(entry)
	} else if parsed, isNumber := numberIn(values.Format(entry)); isNumber {
		number = parsed
	} else {
		group, found := r.words[values.Format(entry)]
		return group, found
	}
	i := sort.Search(len(r.intervals), func(i int) bool { return r.intervals[i].high >= number })
	if i == len(r.intervals) || !(r.intervals[i].low <= number) {
		return 0, false
	}
	return r.intervals[i].group, true
}
