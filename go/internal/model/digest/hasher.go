package digest

import (
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// countBits is how many low bits of a sum of weights count its rows.
const countBits = 24

// MaxRows is the most rows that a Hasher takes at once.
const MaxRows = 1<<countBits - 1

// weightOf ends in 1 and has no other low bits, so that a sum of weights also counts them.
func weightOf(keyHash uint64) uint64 { return keyHash<<countBits | 1 }

// rowsIn is how many weights a sum holds.
func rowsIn(total uint64) int64 { return int64(total & MaxRows) }

// noKeys stands for the keys of the root's row.
var noKeys = &column.Values{Type: column.Text, Ends: []uint32{0}}

// Hasher sums the columns of one batch after another.
type Hasher struct {
	weights []uint64
	before  []uint64 // the sum of the weights before each row
	hashes  []uint64
	totals  []uint64
	counts  []int64
}

// Weigh starts a batch and ties each row to its key, or to none for nil. It returns the Sum of the keys.
func (h *Hasher) Weigh(keys *column.Vector, rows int) (sum Sum) {
	if keys == nil {
		keys = &column.Vector{Shape: column.Small, Values: noKeys, Small: make([]uint8, rows)}
	}
	h.hashes = keys.Values.Hashes(h.hashes)
	h.weights = column.Resize(h.weights, rows)
	h.before = column.Resize(h.before, rows+1)
	weights := h.weights
	before := h.before[:rows+1]
	column.Lookup(keys, h.hashes, weights) // each row's hash, until its weight replaces it
	total := uint64(0)
	for row, hash := range weights {
		weight := weightOf(hash)
		weights[row] = weight
		before[row] = total
		sum += Sum(weight * hash)
		total += weight
	}
	before[rows] = total
	return sum
}

// Sum returns the sum of weight × hash over a column's rows. The same pass counts
// the rows of each entry; counts is nil for a Plain vector, and good until the next call.
func (h *Hasher) Sum(v *column.Vector) (sum Sum, counts []int64) {
	h.hashes = v.Values.Hashes(h.hashes)
	totals := h.weights
	if v.Shape != column.Plain {
		totals = h.totalByEntry(v)
		h.counts = column.Resize(h.counts, len(totals))
		counts = h.counts
		for entry, total := range totals {
			counts[entry] = rowsIn(total)
		}
	}
	for entry, hash := range h.hashes[:len(totals)] {
		sum += Sum(totals[entry] * hash)
	}
	return sum, counts
}

// totalByEntry adds up the weights of each entry's rows.
func (h *Hasher) totalByEntry(v *column.Vector) []uint64 {
	h.totals = column.Resize(h.totals, v.Values.Len())
	totals := h.totals
	clear(totals)
	switch {
	case len(v.Runs) > 0:
		before := h.before
		start := uint32(0)
		for _, end := range v.Runs {
			totals[v.Entry(int(start))] += before[end] - before[start]
			start = end
		}
	case v.Shape == column.Small:
		totalSmall(totals, v.Small, h.weights)
	default:
		weights := h.weights[:len(v.Index)]
		for row, entry := range v.Index {
			totals[entry] += weights[row]
		}
	}
	return totals
}

// totalSmall sets totals[code] to the sum of the weights of the rows with that code.
// It spreads rows over four tables, so that a common value does not wait on its own last store.
func totalSmall(totals []uint64, codes []uint8, weights []uint64) {
	const stagger = 8 // keeps a code's four totals out of one cache set
	var lanes [4][256 + stagger]uint64
	words := swar.Words(codes)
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
	for entry := range totals {
		totals[entry] = lanes[0][entry] + lanes[1][entry] + lanes[2][entry] + lanes[3][entry]
	}
}
