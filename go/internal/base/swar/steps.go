package swar

import "math"

// Steps sets out[i] to values[i+1] - values[i], and returns the smallest and the largest of these.
func Steps(out, values []int32) (smallest, largest int32) {
	extremes := [2]int32{math.MaxInt32, math.MinInt32}
	done := stepsVectors(out, values, &extremes)
	smallest, largest = extremes[0], extremes[1]
	for i := done; i < len(out); i++ {
		out[i] = values[i+1] - values[i]
		smallest = min(smallest, out[i])
		largest = max(largest, out[i])
	}
	return smallest, largest
}

// Excess sets out[i] to values[i] - least, which must fit a byte.
func Excess(out []uint8, values []int32, least int32) {
	for i := excessVectors(out, values, least); i < len(values); i++ {
		out[i] = uint8(values[i] - least)
	}
}

// AddUp undoes Steps and Excess: it fills out with the values that follow before, by steps of least + excess[i].
func AddUp(out []int32, excess []uint8, before, least int32) {
	done := addUpVectors(out, excess, before, least)
	if done > 0 {
		before = out[done-1]
	}
	for i := done; i < len(out); i++ {
		before += least + int32(excess[i])
		out[i] = before
	}
}
