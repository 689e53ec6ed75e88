package digest

import (
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// countBits is how many low bits of a sum of weights count its rows.
const countBits = swar.TallyBits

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
	weights swar.Weights
	hashes  []uint64
	totals  []uint64
	counts  []int64
	places  []uint64 // the sum of each entry's row numbers, if Sum came by them
}

// Weigh starts a batch and ties each row to its key, or to none for nil. It returns the Sum of the keys.
func (h *Hasher) Weigh(keys *column.Vector, rows int) Sum {
	if keys == nil {
		keys = &column.Vector{Shape: column.Small, Values: noKeys, Small: make([]uint8, rows)}
	}
	h.hashes = keys.Values.Hashes(h.hashes)
	h.weights.Reset(rows)
	weights := h.weights.OfRow
	column.Lookup(keys, h.hashes, weights)
	var sum Sum
	for row, hash := range weights {
		weights[row] = weightOf(hash)
		sum += Sum(weightOf(hash) * hash)
	}
	return sum
}

func sumOfProducts(a, b []uint64) (sum uint64) {
	b = b[:len(a)]
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Sum returns the sum of weight × hash over a column's rows. The same pass counts
// the rows of each entry; counts is nil for a Plain vector, and good until the next call.
func (h *Hasher) Sum(v *column.Vector) (sum Sum, counts []int64) {
	h.hashes = v.Values.Hashes(h.hashes)
	h.places = nil
	if v.Shape == column.Plain {
		return Sum(sumOfProducts(h.weights.OfRow, h.hashes)), nil
	}
	h.totals = column.Resize(h.totals, len(h.hashes))
	clear(h.totals)
	switch {
	case v.InLongRuns():
		h.totalByRun(v)
	case v.Shape == column.Small:
		h.places = h.weights.TotalByCode(h.totals, v.Small)
	default:
		totalByRow(h.totals, v.Index, h.weights.OfRow)
	}
	h.counts = column.Resize(h.counts, len(h.hashes))
	for entry, total := range h.totals {
		h.counts[entry] = rowsIn(total)
	}
	return Sum(sumOfProducts(h.totals, h.hashes)), h.counts
}

// EntryHashes are those of the vector that was last summed.
func (h *Hasher) EntryHashes() []uint64 { return h.hashes }

// totalByRow adds each row's weight to the total of its entry.
func totalByRow(totals []uint64, index []uint32, weights []uint64) {
	weights = weights[:len(index)]
	for row, entry := range index {
		totals[entry] += weights[row]
	}
}

// totalByRun does the same for a run at a time.
func (h *Hasher) totalByRun(v *column.Vector) {
	start := uint32(0)
	for _, end := range v.Runs {
		h.totals[v.Entry(int(start))] += swar.Sum(h.weights.OfRow[start:end])
		start = end
	}
}
