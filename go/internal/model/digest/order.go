package digest

import (
	"github.com/zeebo/xxh3"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Order is the sum of place × hash over a column's rows, where the first has the place start.
// Frequencies do not change when rows swap values, and this does.
func (h *Hasher) Order(v *column.Vector, start int) Sum {
	h.hashes = v.Values.Hashes(h.hashes)
	// Adding up a running total weighs each hash by the number of rows from its own to the end.
	var total, totalOfTotals uint64
	if v.Shape == column.Small {
		total, totalOfTotals = swar.RunningTotals(v.Small, h.hashes)
	} else {
		for row := range v.Len() {
			total += h.hashes[v.Entry(row)]
			totalOfTotals += total
		}
	}
	return Sum(uint64(start+v.Len())*total - totalOfTotals)
}

// OrderOfTally is Order from the sum of each value's places.
func OrderOfTally(values *column.Values, places []uint64) (order Sum) {
	for i, sum := range places {
		order += Sum(sum * values.Hash(i))
	}
	return order
}

// Scope stands for the full code of an identity scope, in a sum of links.
type Scope uint64

// ScopeOf hashes a full code.
func ScopeOf(code string) Scope { return Scope(xxh3.HashString(code)) }

// Link is what each child adds to a table's sum of links. Its parent is
// the record with this number in the scope or, for 0, the scope itself.
func (s Scope) Link(parentSeq int64) Sum { return Sum(column.Mix(uint64(s) + uint64(parentSeq))) }
