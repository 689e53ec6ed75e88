package digest

import (
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// WeighKeys is Weigh for the keys of records.
func (h *Hasher) WeighKeys(keys *recordkey.Column) (sum Sum) {
	h.weights.Reset(keys.Len())
	for s, hashes := range keys.Hashed {
		sum += weighStretch(h.weights.OfRow[s.Rows.Lo:], s.Numbers, hashes)
	}
	return sum
}

// weighStretch takes hashes by number, starting with that of the first row.
func weighStretch(weights []uint64, numbers []int64, hashes []uint64) (sum Sum) {
	weights = weights[:len(numbers)]
	first := numbers[0]
	for row, number := range numbers {
		hash := hashes[number-first]
		weights[row] = weightOf(hash)
		sum += Sum(weightOf(hash) * hash)
	}
	return sum
}

// SumKeys is Sum for the keys of the rows' ancestors.
func (h *Hasher) SumKeys(keys *recordkey.Column) (sum Sum) {
	for s, hashes := range keys.Hashed {
		sum += sumStretch(h.weights.OfRow[s.Rows.Lo:], s.Numbers, hashes)
	}
	return sum
}

func sumStretch(weights []uint64, numbers []int64, hashes []uint64) (sum Sum) {
	weights = weights[:len(numbers)]
	first := numbers[0]
	for row, number := range numbers {
		sum += Sum(weights[row] * hashes[number-first])
	}
	return sum
}

// smallHashes has the hashes of the integers that most records are numbered with.
var smallHashes = func() (hashes [4096]uint64) {
	for n := range hashes {
		hashes[n] = column.Mix(uint64(n))
	}
	return hashes
}()

// SumInts is Sum for a number in each row.
func (h *Hasher) SumInts(numbers []int64) (sum Sum) {
	weights := h.weights.OfRow[:len(numbers)]
	for row, number := range numbers {
		if n := uint64(number); n < uint64(len(smallHashes)) {
			sum += Sum(weights[row] * smallHashes[n])
		} else {
			sum += Sum(weights[row] * column.Mix(n))
		}
	}
	return sum
}
