package swar

import "slices"

// TallyBits is how many low bits of a weight are the number 1. That way a sum of weights also counts them.
const TallyBits = 24

// Weights has a number for each row of a batch, to be added up by the codes of one column after another.
type Weights struct {
	OfRow []uint64
	planes
}

// Reset makes room for the weights of so many rows, which the caller then fills in.
func (w *Weights) Reset(rows int) {
	w.OfRow = slices.Grow(w.OfRow[:0], rows+7)[:rows] // with room to take eight at a time
	w.planes.reset()
}

// TotalByCode sets totals[code] to the sum of the weights of the rows with that code. Where it comes at no
// further cost, it returns the sum of those rows' numbers for each code, good until the next call. Otherwise nil.
func (w *Weights) TotalByCode(totals []uint64, codes []uint8) (places []uint64) {
	if places = w.totalByPlane(totals, codes); places == nil {
		totalByRow(totals, codes, w.OfRow)
	}
	return places
}

// totalByRow spreads rows over four tables, so that a common value does not wait on its own last store.
func totalByRow(totals []uint64, codes []uint8, weights []uint64) {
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

// Sum adds up numbers, wrapping round.
func Sum(numbers []uint64) (sum uint64) {
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		sum += numbers[0] + numbers[1] + numbers[2] + numbers[3]
	}
	for _, number := range numbers {
		sum += number
	}
	return sum
}
