package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Merge adds what another part of the data revealed.
func (c *Coding) Merge(other Coding) {
	c.Categories = slices.Concat(c.Categories, other.Categories)
	slices.SortStableFunc(c.Categories, func(a, b Category) int { return CompareCodes(a.Code, b.Code) })
	c.Categories = slices.CompactFunc(c.Categories, func(a, b Category) bool { return a.Code == b.Code })
	c.Masks = slices.Concat(c.Masks, other.Masks)
	slices.SortStableFunc(c.Masks, func(a, b Mask) int { return cmp.Compare(a.Mask, b.Mask) })
	c.Masks = slices.Compact(c.Masks)
}

// CompareCodes puts numbers in numeric order.
func CompareCodes(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
}

// Labeller finds the label of a value.
type Labeller struct {
	exact map[string]string
	// unpadded has the labels of a text variable's digits, by the code without its leading zeros.
	unpadded map[string]string
}

// Labeller indexes the variable's labels.
func (v *Variable) Labeller() Labeller {
	l := Labeller{exact: map[string]string{}, unpadded: map[string]string{}}
	for _, category := range v.ValueLabels() {
		l.exact[category.Code] = category.Label
		if v.Kind == String && isDigits(category.Code) {
			l.unpadded[Unpadded(category.Code)] = category.Label
		}
	}
	return l
}

// Label is a value's label, or "". The text 05 takes the label of 5 where none fits exactly.
func (l Labeller) Label(value string) string {
	label, exact := l.exact[value]
	if exact || !isDigits(value) {
		return label
	}
	return l.unpadded[Unpadded(value)]
}

// Unpadded is a code of digits without its leading zeros.
func Unpadded(code string) string {
	if !isDigits(code) {
		return code
	}
	return cmp.Or(strings.TrimLeft(code, "0"), "0")
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// ValueLabels is the categories by the values that they label, which in fixed point can differ from their codes.
func (v *Variable) ValueLabels() []Category {
	if v.CodeDecimals == 0 {
		return v.Categories
	}
	labels := slices.Clone(v.Categories)
	for i, category := range labels {
		if code, err := strconv.ParseInt(category.Code, 10, 64); err == nil {
			labels[i].Code = FormatCode(v.ValueOf(float64(code)))
		}
	}
	return labels
}

// widestPaddedCode is the widest text whose digits are taken for a zero-filled code.
const widestPaddedCode = 12

// PaddedLabels is ValueLabels for readers that match codes exactly: text of digits is listed zero-filled as well.
func (v *Variable) PaddedLabels() []Category {
	labels := slices.Clone(v.ValueLabels())
	if v.Kind != String || v.Width > widestPaddedCode {
		return labels
	}
	listed := map[string]bool{}
	for _, category := range labels {
		listed[category.Code] = true
	}
	for _, category := range v.Categories {
		padded := strings.Repeat("0", max(0, v.Width-len(category.Code))) + category.Code
		if isDigits(category.Code) && !listed[padded] {
			listed[padded] = true
			labels = append(labels, Category{Code: padded, Label: category.Label})
		}
	}
	return labels
}
