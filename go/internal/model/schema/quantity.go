package schema

import (
	"regexp"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/column"
)

var (
	// sentinelCode matches the codes that quantities set aside for "none", "too many" and the like.
	sentinelCode = regexp.MustCompile(`^(0|9|9+[5-9]|88+)$`)
	// openEnd matches labels such as "110 y más" and "Menos de un año".
	openEnd = regexp.MustCompile(`^(menos de|less than|moins d)|` +
		`\d.* (y|o|e|ou|or|and|et) (mas|mais|more|over|plus|menos|less)\b`)
)

// Categorical tells categories from quantities. A quantity may have labels too, but they only
// restate the number ("3 rooms"), mark the ends of its scale ("none") or say that there is no answer.
func (v *Variable) Categorical() bool {
	if v.Kind == String || v.Expression != "" || len(v.Categories) == 0 {
		return len(v.Categories) > 0
	}
	units := map[string]int{}
	for _, category := range v.Categories {
		if unit, numbered := unitAfterCode(category); numbered {
			units[unit]++
		}
	}
	declaredCodes, top := v.extent()
	labelledEnds := 0
	for i, category := range v.Categories {
		code, _ := strconv.ParseFloat(category.Code, 64)
		unit, numbered := unitAfterCode(category)
		declared := v.declaredState(code)
		special := declared != column.Valid
		restated := numbered && (unit == "" || units[unit] > 1)
		isLast := i == len(v.Categories)-1
		switch {
		case restated:
		case special && !v.InRange(code):
		case stateOfLabel(category.Label) != column.Valid:
			declaredCodes--
		case code == top, sentinelCode.MatchString(category.Code), declared == column.NotApplicable:
			labelledEnds++
		case numbered && isLast, openEnd.MatchString(fold.Text(category.Label)):
			labelledEnds++
		default:
			return true
		}
	}
	// A scale needs room between its ends. "No" and "Yes", as 0 and 1, leave none.
	return len(v.Ranges) > 0 && float64(2*labelledEnds) >= declaredCodes
}

// extent is how many whole codes the ranges declare, and the greatest.
func (v *Variable) extent() (codes, top float64) {
	for _, r := range v.Ranges {
		codes += r.Max - r.Min + 1
		top = max(top, r.Max)
	}
	return codes, top
}

// unitAfterCode returns what follows the code in a label that starts with it, in the singular.
func unitAfterCode(c Category) (unit string, numbered bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(c.Label, "0"), strings.TrimLeft(c.Code, "0"))
	longerNumber := rest != "" && isDigits(rest[:1])
	if !ok || rest == c.Label || longerNumber {
		return "", false
	}
	const pluralEndings = "es"
	unit = strings.ToLower(strings.TrimSpace(rest))
	return strings.TrimRight(unit, pluralEndings), true
}
