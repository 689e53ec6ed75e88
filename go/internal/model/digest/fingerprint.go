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
)

// Sum is a number modulo 2^64. JSON has it in hexadecimal.
type Sum uint64

func (s Sum) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x", uint64(s)), nil }

func (s *Sum) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 16, 64)
	*s = Sum(number)
	return err
}

// Digest is the digest of some rows of a table.
type Digest struct {
	Rows int64          `json:"rows"`
	Sums map[string]Sum `json:"sums"` // by column; a variable's covers its states
}

// Add takes in the digest of other rows.
func (t *Digest) Add(other Digest) {
	t.Rows += other.Rows
	if t.Sums == nil {
		t.Sums = map[string]Sum{}
	}
	for name, sum := range other.Sums {
		t.Sums[name] += sum
	}
}

// Differences lists the columns whose sums differ.
func (t Digest) Differences(other Digest) []string {
	both := Digest{}
	both.Add(t)
	both.Add(other)
	names := slices.Sorted(maps.Keys(both.Sums))
	return slices.DeleteFunc(names, func(name string) bool { return t.Sums[name] == other.Sums[name] })
}

// Fingerprint identifies the logical content of tables, given by name.
func Fingerprint(tables map[string]Digest) string {
	text := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		fmt.Fprintf(text, "%s\t%d\n", name, tables[name].Rows)
		for _, c := range slices.Sorted(maps.Keys(tables[name].Sums)) {
			fmt.Fprintf(text, "\t%s\t%016x\n", c, uint64(tables[name].Sums[c]))
		}
	}
	return hex.EncodeToString(text.Sum(nil))
}
