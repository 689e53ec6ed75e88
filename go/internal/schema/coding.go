package schema

import (
	"cmp"
	"regexp"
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

// sentinelCode matches the codes that quantities use for "none" and "unknown".
var sentinelCode = regexp.MustCompile(`^(0|9|9+[6-9]|88+)$`)

// Categorical tells categories from quantities. A quantity may have labels too,
// but they only restate the number ("3 rooms") or mark its ends ("none", "unknown").
func (v *Variable) Categorical() bool {
	if v.Kind == String || len(v.Categories) == 0 {
		return len(v.Categories) > 0
	}
	units := map[string]int{}
	for _, c := range v.Categories {
		if unit, ok := unitAfterCode(c); ok {
			units[unit]++
		}
	}
	var declared, top float64
	for _, r := range v.Ranges {
		declared, top = declared+r.Max-r.Min+1, max(top, r.Max)
	}
	informative := 0
	for i, c := range v.Categories {
		code, _ := strconv.ParseFloat(c.Code, 64)
		unit, numbered := unitAfterCode(c)
		special := v.Missing != nil && *v.Missing == code || v.NotApplicable != nil && *v.NotApplicable == code
		if numbered && (unit == "" || units[unit] > 1) || special && !v.InRange(code) {
			continue
		}
		informative++
		openEnded := numbered && (i == len(v.Categories)-1 || strings.Contains(unit, " m"))
		if !special && !openEnded && code != top && !sentinelCode.MatchString(c.Code) {
			return true
		}
	}
	return informative > 0 && declared > 0 && float64(2*informative) >= declared
}

// unitAfterCode returns what follows the code in a label that starts with it, in the singular.
func unitAfterCode(c Category) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(c.Label, "0"), strings.TrimLeft(c.Code, "0"))
	if !ok || rest == c.Label || rest != "" && rest[0] >= '0' && rest[0] <= '9' {
		return "", false
	}
	return strings.TrimRight(strings.ToLower(strings.TrimSpace(rest)), "es"), true
}
