package swar

import "golang.org/x/sys/cpu"

// These need AVX-512, as nothing older multiplies numbers of 64 bits or looks them up.
var hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ

const (
	wideLanes = 8
	// wideTable is the entries that four registers hold.
	wideTable = 4 * wideLanes
)

// wholeWideVectors is wholeVectors, if the table is short enough.
func wholeWideVectors(codes []uint8, table []uint64) (done int, padded [wideTable]uint64) {
	if !hasAVX512 || len(table) > wideTable {
		return 0, padded
	}
	copy(padded[:], table)
	return wholeVectors(len(codes), wideLanes), padded
}

func weightedSumVectors(codes []uint8, table, weights []uint64) (sum uint64, done int) {
	done, padded := wholeWideVectors(codes, table)
	if done == 0 {
		return 0, 0
	}
	_ = weights[done-1]
	var sums [wideLanes]uint64
	weightedSumAVX512(&codes[0], done, &padded, &weights[0], &sums)
	for _, ofLane := range sums {
		sum += ofLane
	}
	return sum, done
}

//go:noescape
func weightedSumAVX512(codes *uint8, n int, table *[wideTable]uint64, weights *uint64, sums *[wideLanes]uint64)

func runningTotalsVectors(codes []uint8, table []uint64) (total, totalOfTotals uint64, done int) {
	done, padded := wholeWideVectors(codes, table)
	if done == 0 {
		return 0, 0, 0
	}
	var totals, totalsOfTotals [wideLanes]uint64
	runningTotalsAVX512(&codes[0], done, &padded, &totals, &totalsOfTotals)
	// A lane's value stands in eight totals for each of its steps, but not in those of the lanes before it.
	for lane := range uint64(wideLanes) {
		total += totals[lane]
		totalOfTotals += wideLanes*totalsOfTotals[lane] - lane*totals[lane]
	}
	return total, totalOfTotals, done
}

//go:noescape
func runningTotalsAVX512(codes *uint8, n int, table *[wideTable]uint64, totals, totalsOfTotals *[wideLanes]uint64)
