package totals

import "slices"

// tally has a count, or noCount, for each column of counts.
type tally []int64

func (t tally) isReadable() bool {
	return slices.ContainsFunc(t, func(n int64) bool { return n != noCount })
}

func (t tally) isPositive() bool { return slices.ContainsFunc(t, func(n int64) bool { return n > 0 }) }

// plus returns a new tally. Either may be nil.
func (t tally) plus(other tally) tally {
	if t == nil {
		return slices.Clone(other)
	}
	sum := slices.Clone(t)
	for i, n := range other {
		if n != noCount {
			sum[i] = max(sum[i], 0) + n
		}
	}
	return sum
}

// agrees compares the counts that both have: rows by sex leave the households blank.
func (t tally) agrees(other tally) bool {
	compared := false
	for i, n := range other {
		if t == nil || n == noCount || t[i] == noCount {
			continue
		}
		if n != t[i] {
			return false
		}
		compared = true
	}
	return compared
}

func (t tally) exceeds(other tally) bool {
	for i, n := range t {
		if other[i] != noCount && n > other[i] {
			return true
		}
	}
	return false
}
