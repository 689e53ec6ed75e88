package digest

import (
	"github.com/zeebo/xxh3"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Order is the sum of place × hash over the rows of the vector that was last summed, where the first has the place
// start. Frequencies do not change when rows swap values, and this does.
func (h *Hasher) Order(v *column.Vector, start int) Sum {
	if h.places == nil {
		return orderByRow(v, h.hashes, start)
	}
	var order uint64
	for entry, hash := range h.hashes {
		order += hash * (h.places[entry] + uint64(start)*uint64(h.counts[entry]))
	}
	return Sum(order)
}

func orderByRow(v *column.Vector, hashes []uint64, start int) Sum {
	// Adding up a running total weighs each hash by the number of rows from its own to the end.
	var total, totalOfTotals uint64
	switch v.Shape {
	case column.Small:
		total, totalOfTotals = swar.RunningTotals(v.Small, hashes)
	case column.Indexed:
		for _, entry := range v.Index {
			total += hashes[entry]
			totalOfTotals += total
		}
	default:
		for _, hash := range hashes {
			total += hash
			totalOfTotals += total
		}
	}
	return Sum(uint64(start+v.Len())*total - totalOfTotals)
}

// OrderOfTally is Order from each value's hash and the sum of its places.
func OrderOfTally(hashes, places []uint64) Sum { return Sum(sumOfProducts(places, hashes)) }

// Scope stands for the full code of an identity scope, in a sum of links.
type Scope uint64

// ScopeOf hashes a full code.
func ScopeOf(code string) Scope { return Scope(xxh3.HashString(code)) }

// Link is what each child adds to a table's sum of links. Its parent is
// the record with this number in the scope or, for 0, the scope itself.
func (s Scope) Link(parentSeq int64) Sum { return Sum(column.Mix(uint64(s) + uint64(parentSeq))) }
