// Package labels turns codes into the ordered, named categories that users get.
package labels

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Categories is a variable's codes in order, each with a distinct name.
type Categories struct {
	Names *column.Values
	codes map[string]int32
}

// NewCategories lists the labelled codes and those that occur, so that an unlabelled code stays visible.
// A code that is read as null is listed only if it occurs as a value.
func NewCategories(v *schema.Variable, occurring *column.Values) *Categories {
	codes := categoryCodes(v, occurring)
	labeller := v.Labeller()
	uses := map[string]int{}
	for _, code := range codes {
		uses[cmp.Or(labeller.Label(code), code)]++
	}
	c := &Categories{Names: &column.Values{Type: column.Text}, codes: map[string]int32{}}
	for i, code := range codes {
		name := cmp.Or(labeller.Label(code), code)
		if name != code && uses[name] > 1 {
			for uses[name] > 0 {
				name = fmt.Sprintf("%s (%s)", name, code)
			}
			uses[name]++
		}
		c.Names.AppendText([]byte(name))
		c.codes[code] = int32(i)
	}
	return c
}

// Codes is the values that NewCategories would list, less any label's code that the variable cannot hold.
func Codes(v *schema.Variable, occurring *column.Values) column.Values {
	values := column.Values{Type: v.Type}
	for _, code := range categoryCodes(v, occurring) {
		whole, notWhole := strconv.ParseInt(code, 10, 64)
		number, notNumber := strconv.ParseFloat(code, 64)
		switch {
		case v.Type == column.Text:
			values.AppendText([]byte(code))
		case v.Type == column.Float64 && notNumber == nil:
			values.Reals = append(values.Reals, number)
		case notWhole == nil:
			values.Ints = append(values.Ints, whole)
		}
	}
	return values
}

func categoryCodes(v *schema.Variable, occurring *column.Values) (codes []string) {
	declared := map[string]bool{}
	for _, category := range v.ValueLabels() {
		declared[category.Code] = true
	}
	// A text such as 05, with no label of its own, stands in for the labelled 5.
	stoodFor := map[string]bool{}
	for i := range occurring.Len() {
		if occurring.State(i) != column.Valid {
			continue
		}
		code := occurring.Format(i)
		codes = append(codes, code)
		if !declared[code] {
			stoodFor[schema.Unpadded(code)] = true
		}
	}
	for code := range declared {
		if !v.ReadsAsNull(code) && !stoodFor[schema.Unpadded(code)] {
			codes = append(codes, code)
		}
	}
	if v.Kind == schema.String {
		slices.Sort(codes)
	} else {
		slices.SortFunc(codes, schema.CompareCodes)
	}
	return slices.Compact(codes)
}

// Numbers gives each entry its category. Entries that are null, or that no row has, get the first.
func (c *Categories) Numbers(values *column.Values) []int32 {
	numbers := make([]int32, values.Len())
	for i := range numbers {
		numbers[i] = c.codes[values.Format(i)]
	}
	return numbers
}
