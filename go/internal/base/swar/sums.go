package swar

import "bytes"

// WeightedSum returns the sum of weights[i] × table[codes[i]], and sets counts[code] to how often each code occurs.
// counts is as long as table, which has every code. There are fewer than 2^countBits codes, and the low countBits
// of every weight are 1: that way a sum of weights also counts them.
func WeightedSum(codes []uint8, table, weights []uint64, countBits int, counts []int64) (sum uint64) {
	sum, done := weightedSumVectors(codes, table, weights)
	countEach(counts, codes[:done])
	var totals [256]uint64
	totalByCode(totals[:len(table)], codes[done:], weights[done:])
	for code, factor := range table {
		sum += totals[code] * factor
		counts[code] += int64(totals[code] & lowBits(uint(countBits)))
	}
	return sum
}

// countEach makes a pass for each code, which suits a few.
func countEach(counts []int64, codes []uint8) {
	clear(counts)
	left := int64(len(codes))
	last := len(counts) - 1
	for code := 0; left > 0 && code < last; code++ {
		counts[code] = int64(bytes.Count(codes, []byte{byte(code)}))
		left -= counts[code]
	}
	if left > 0 {
		counts[last] = left
	}
}

// totalByCode sets totals[code] to the sum of the weights of the rows with that code.
// It spreads rows over four tables, so that a common value does not wait on its own last store.
func totalByCode(totals []uint64, codes []uint8, weights []uint64) {
	const stagger = 8 // keeps a code's four totals out of one cache set
	var lanes [4][256 + stagger]uint64
	words := Words(codes)
	for i, x := range words {
		eight := (*[8]uint64)(weights[8*i:])
		upper := x >> 32
		lanes[0][uint8(x)] += eight[0]
		lanes[1][uint8(x>>8)] += eight[1]
		lanes[2][uint8(x>>16)] += eight[2]
		lanes[3][uint32(x)>>24] += eight[3]
		lanes[0][uint8(upper)] += eight[4]
		lanes[1][uint8(upper>>8)] += eight[5]
		lanes[2][uint8(upper>>16)] += eight[6]
		lanes[3][upper>>24] += eight[7]
	}
	for row := 8 * len(words); row < len(codes); row++ {
		lanes[0][codes[row]] += weights[row]
	}
	for code := range totals {
		totals[code] = lanes[0][code] + lanes[1][code] + lanes[2][code] + lanes[3][code]
	}
}

// RunningTotals returns the sum of table[code] over the codes, and the sum of that sum as it stands after each.
func RunningTotals(codes []uint8, table []uint64) (total, totalOfTotals uint64) {
	total, totalOfTotals, done := runningTotalsVectors(codes, table)
	codes = codes[done:]
	var padded [256]uint64 // spares a bounds check
	copy(padded[:], table)
	for ; len(codes) >= 4; codes = codes[4:] {
		first := total + padded[codes[0]]
		second := first + padded[codes[1]]
		third := second + padded[codes[2]]
		total = third + padded[codes[3]]
		totalOfTotals += first + second + third + total
	}
	for _, code := range codes {
		total += padded[code]
		totalOfTotals += total
	}
	return total, totalOfTotals
}
