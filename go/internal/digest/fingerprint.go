// Package digest condenses columns into the sums behind a dataset's fingerprint,
// and into frequencies. Both add up over any split of the rows.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/column"
)

// countBits is how many low bits of a sum of weights count its rows.
const countBits = 24

// MaxRows is the most rows that a Hasher takes at once.
const MaxRows = 1<<countBits - 1

// Sum is a number modulo 2^64. JSON has it in hexadecimal.
type Sum uint64

func (s Sum) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x", uint64(s)), nil }

func (s *Sum) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 16, 64)
	*s = Sum(number)
	return err
}

// Table is the digest of some rows of a table.
type Table struct {
	Rows int64          `json:"rows"`
	Sums map[string]Sum `json:"sums"` // by column; a variable's covers its states
}

// Add takes in the digest of other rows.
func (t *Table) Add(other Table) {
	if t.Rows += other.Rows; t.Sums == nil {
		t.Sums = map[string]Sum{}
	}
	for name, sum := range other.Sums {
		t.Sums[name] += sum
	}
}

// Differences lists the columns whose sums differ.
func (t Table) Differences(other Table) []string {
	both := Table{}
	both.Add(t)
	both.Add(other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both.Sums)), func(name string) bool { return t.Sums[name] == other.Sums[name] })
}

// Fingerprint identifies the logical content of tables, given by name.
func Fingerprint(tables map[string]Table) string {
	text := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		fmt.Fprintf(text, "%s\t%d\n", name, tables[name].Rows)
		for _, c := range slices.Sorted(maps.Keys(tables[name].Sums)) {
			fmt.Fprintf(text, "\t%s\t%016x\n", c, uint64(tables[name].Sums[c]))
		}
	}
	return hex.EncodeToString(text.Sum(nil))
}

// Hasher sums the columns of one batch after another.
type Hasher struct {
	weights []uint64
	totals  []uint64
	counts  []int64
}

// Weigh starts a batch, and ties each row to its key. The root's one row has no key: nil.
func (h *Hasher) Weigh(keys *column.Vector, rows int) {
	h.weights = column.Resize(h.weights, rows)
	for row := range h.weights {
		var key []byte
		if keys != nil {
			key = keys.Values.Text(keys.Entry(row))
		}
		h.weights[row] = xxh3.Hash(key)<<countBits | 1
	}
}

// Sum returns the sum of weight × hash over a column's rows. The same pass counts
// the rows of each entry; counts is nil for a Plain vector, and good until the next call.
func (h *Hasher) Sum(v *column.Vector) (sum Sum, counts []int64) {
	if v.Shape == column.Plain {
		for row, weight := range h.weights {
			sum += Sum(weight * v.Values.Hash(row))
		}
		return sum, nil
	}
	entries := v.Values.Len()
	h.totals, h.counts = column.Resize(h.totals, entries), column.Resize(h.counts, entries)
	if v.Shape == column.Small {
		totalSmall(h.totals, v.Small, h.weights)
	} else {
		totalIndexed(h.totals, v.Index, h.weights)
	}
	for entry, total := range h.totals {
		if h.counts[entry] = int64(total & MaxRows); total != 0 {
			sum += Sum(total * v.Values.Hash(entry))
		}
	}
	return sum, h.counts
}

// totalSmall spreads rows over four tables, so that a common value does not wait on its own last store.
func totalSmall(totals []uint64, codes []uint8, weights []uint64) {
	var lanes [4][256 + 8]uint64
	for ; len(codes) >= 4 && len(weights) >= 4; codes, weights = codes[4:], weights[4:] {
		lanes[0][codes[0]] += weights[0]
		lanes[1][codes[1]] += weights[1]
		lanes[2][codes[2]] += weights[2]
		lanes[3][codes[3]] += weights[3]
	}
	for row, code := range codes {
		lanes[0][code] += weights[row]
	}
	for entry := range totals {
		totals[entry] = lanes[0][entry] + lanes[1][entry] + lanes[2][entry] + lanes[3][entry]
	}
}

func totalIndexed(totals []uint64, index []uint32, weights []uint64) {
	clear(totals)
	for row, entry := range index {
		totals[entry] += weights[row]
	}
}
