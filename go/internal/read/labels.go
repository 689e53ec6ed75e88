package read

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"rxdb/go/internal/column"
	"rxdb/go/internal/schema"
)

// Categories is a variable's codes in order, each with a distinct name.
type Categories struct {
	Names *column.Values
	codes map[string]int32
}

// NewCategories lists the labelled codes and those that occur, so that an unlabelled code stays visible.
// A special code is listed only if it occurs as a value.
func NewCategories(v *schema.Variable, occurring *column.Values) *Categories {
	labels := map[string]string{}
	var codes []string
	for _, category := range v.Categories {
		labels[category.Code] = category.Label
		if number, _ := strconv.ParseFloat(category.Code, 64); v.Kind == schema.String || v.StateOf(number) == column.Valid {
			codes = append(codes, category.Code)
		}
	}
	for i := range occurring.Len() {
		if occurring.State(i) == column.Valid {
			codes = append(codes, occurring.Format(i))
		}
	}
	if v.Kind == schema.String {
		slices.Sort(codes)
	} else {
		slices.SortFunc(codes, schema.CompareCodes)
	}
	codes = slices.Compact(codes)
	uses := map[string]int{}
	for _, code := range codes {
		if labels[code] == "" {
			labels[code] = code
		}
		uses[labels[code]]++
	}
	c := &Categories{Names: &column.Values{Type: column.Text}, codes: map[string]int32{}}
	for i, code := range codes {
		name := labels[code]
		if name != code && uses[name] > 1 {
			for ; uses[name] > 0; name = fmt.Sprintf("%s (%s)", name, code) {
			}
			uses[name]++
		}
		c.Names.AppendText([]byte(name))
		c.codes[code] = int32(i)
	}
	return c
}

// Numbers gives each entry its category. Entries that are null, or that no row has, get the first.
func (c *Categories) Numbers(values *column.Values) []int32 {
	numbers := make([]int32, values.Len())
	for i := range numbers {
		numbers[i] = c.codes[values.Format(i)]
	}
	return numbers
}

// Restore gives nulls their stored codes back: all that the codebook has, or
// else only those whose code is in range and labelled.
func Restore(v *schema.Variable, values *column.Values, all bool) *column.Values {
	var codes [3]*float64
	for _, state := range []column.State{column.Missing, column.NotApplicable} {
		code := v.SpecialCode(state)
		fits := code != nil && (v.Type == column.Float64 || *code == math.Trunc(*code) && (v.Type == column.Int64 || math.Abs(*code) <= math.MaxInt32))
		if fits && !all {
			_, fits = v.SuspectCategory(state)
		}
		if fits && !v.KeptCodes {
			codes[state] = code
		}
	}
	if codes == [3]*float64{} {
		return values
	}
	restored := &column.Values{Type: values.Type, Ints: slices.Clone(values.Ints), Reals: slices.Clone(values.Reals), States: slices.Clone(values.States)}
	for i, state := range values.States {
		if code := codes[state]; code != nil {
			if restored.States[i] = column.Valid; v.Type == column.Float64 {
				restored.Reals[i] = *code
			} else {
				restored.Ints[i] = int64(*code)
			}
		}
	}
	return restored
}
