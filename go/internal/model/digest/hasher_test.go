package digest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// null is a row without a value, by its state's name. Other rows are an int64, a float64 or a string.
type null string

// The next three functions are steps 1 to 4 of "Fingerprint" in docs/format.md.

func definedHash(value any) uint64 {
	switch value := value.(type) {
	case string:
		return xxh3.HashString(value)
	case int64:
		return definedMix(uint64(value))
	case float64:
		if math.IsNaN(value) {
			return definedMix(0x7FF8000000000000)
		}
		if value == 0 {
			return definedMix(0)
		}
		return definedMix(math.Float64bits(value))
	}
	return xxh3.HashStringSeed(string(value.(null)), 1)
}

func definedMix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
	x = (x ^ (x >> 27)) * 0x94D049BB133111EB
	return x ^ (x >> 31)
}

func definedSum(keys, values []any) (sum Sum) {
	for row, key := range keys {
		weight := definedHash(key)<<24 | 1
		sum += Sum(weight * definedHash(values[row]))
	}
	return sum
}

var choices = map[column.Type][]any{
	column.Int64:   {int64(0), int64(-1), int64(7), int64(math.MinInt64), int64(math.MaxInt64)},
	column.Float64: {0.0, math.Copysign(0, -1), 1.5, math.Inf(-1), math.Float64frombits(0xFFF8000000000123)},
	column.Text:    {"", "ñ", "missing", "a text of more than sixteen bytes"},
}

func entriesOf(t column.Type, cells []any) *column.Values {
	states := map[null]column.State{"missing": column.Missing, "not_applicable": column.NotApplicable}
	values := &column.Values{Type: t}
	for _, cell := range cells {
		switch cell := cell.(type) {
		case null:
			values.AppendNull(states[cell])
		case string:
			values.AppendText([]byte(cell))
		case int64:
			values.Ints = append(values.Ints, cell)
		case float64:
			values.Reals = append(values.Reals, cell)
		}
	}
	return values
}

// randomColumn returns some rows, and the same as a vector of every form. counts has the rows of each entry.
func randomColumn(
	random *rand.Rand, t column.Type, n int,
) (rows []any, forms map[string]*column.Vector, counts []int64) {
	pool := slices.Concat(choices[t], []any{null("missing"), null("not_applicable")})
	cells := make([]any, 256)
	for i := range cells {
		cells[i] = pool[random.IntN(len(pool))]
	}
	counts = make([]int64, len(cells))
	var small []uint8
	var index, runs []uint32
	for len(rows) < n {
		entry := random.IntN(len(cells))
		for range min(1+random.IntN(3), n-len(rows)) {
			rows = append(rows, cells[entry])
			small = append(small, uint8(entry))
			index = append(index, uint32(entry))
			counts[entry]++
		}
		runs = append(runs, uint32(len(rows)))
	}
	entries := entriesOf(t, cells)
	forms = map[string]*column.Vector{
		"plain":   {Values: entriesOf(t, rows)},
		"small":   {Shape: column.Small, Values: entries, Small: small},
		"indexed": {Shape: column.Indexed, Values: entries, Index: index},
		"in runs": {Shape: column.Indexed, Values: entries, Index: index, Runs: runs},
	}
	return rows, forms, counts
}

func TestHasherFollowsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var hasher Hasher // reused, as it is in use
	for _, n := range []int{700, 0, 1, 7, 8, 9, 65} {
		keys := make([]any, n)
		for row := range keys {
			keys[row] = fmt.Sprintf("061471101:%d", row+1)
		}
		keySum := hasher.Weigh(&column.Vector{Values: entriesOf(column.Text, keys)}, n)
		if want := definedSum(keys, keys); keySum != want {
			t.Errorf("%d keys: got %x, want %x", n, keySum, want)
		}
		for _, valueType := range slices.Sorted(maps.Keys(choices)) {
			rows, forms, wantCounts := randomColumn(random, valueType, n)
			want := definedSum(keys, rows)
			for form, v := range forms {
				got, counts := hasher.Sum(v)
				if got != want {
					t.Errorf("%d rows of %s, %s: got %x, want %x", n, valueType, form, got, want)
				}
				if v.Shape != column.Plain && !slices.Equal(counts, wantCounts) {
					t.Errorf("%d rows of %s, %s: counted %v, want %v", n, valueType, form, counts, wantCounts)
				}
			}
		}
	}
}

func TestKeysAndNumbersFollowTheDefinition(t *testing.T) {
	var own, parents []int64
	var ownKeys, parentKeys, parentNumbers []any
	for n := int64(1); n < 13_000; n++ {
		parent := (n + 2) / 3
		own = append(own, n)
		parents = append(parents, parent)
		ownKeys = append(ownKeys, fmt.Sprintf("061471101:%d", n))
		parentKeys = append(parentKeys, fmt.Sprintf("061471101:%d", parent))
		parentNumbers = append(parentNumbers, parent)
	}
	var hasher Hasher
	var ofRows, ofParents recordkey.Column
	ofRows.Append([]byte("061471101"), own)
	ofParents.Append([]byte("061471101"), parents)
	got := []Sum{hasher.WeighKeys(&ofRows), hasher.SumKeys(&ofParents), hasher.SumInts(parents)}
	want := []Sum{definedSum(ownKeys, ownKeys), definedSum(ownKeys, parentKeys), definedSum(ownKeys, parentNumbers)}
	if !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestTheRootsKeyIsEmpty(t *testing.T) {
	rows := []any{int64(2022)}
	var hasher Hasher
	hasher.Weigh(nil, 1)
	got, _ := hasher.Sum(&column.Vector{Values: entriesOf(column.Int64, rows)})
	if want := definedSum([]any{""}, rows); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestFingerprintHashesTheDefinedText(t *testing.T) {
	var persons Digest
	persons.Add(Digest{Rows: 2, Sums: map[string]Sum{"persona_key": math.MaxUint64, "P02": 0xA0}})
	persons.Add(Digest{Rows: 3, Sums: map[string]Sum{"persona_key": 2, "P02": 0x0B}})
	const text = "HOGAR\t0\n" +
		"PERSONA\t5\n" +
		"\tP02\t00000000000000ab\n" +
		"\tpersona_key\t0000000000000001\n"
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	if got := Fingerprint(map[string]Digest{"PERSONA": persons, "HOGAR": {}}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMergedCountersAgreeWithCountingEachRow(t *testing.T) {
	for _, distinct := range []int{3, maxListed, maxListed + 1, 3 * maxListed} {
		want := Frequencies{Counts: map[string]int64{}}
		var merged Counter
		for range 2 {
			var rows []any
			for number := range int64(distinct) {
				rows = append(rows, number)
				want.Rows++
				want.Sum += Sum(definedHash(number))
				want.Counts[fmt.Sprint(number)]++
			}
			var part Counter
			entries := entriesOf(column.Int64, rows)
			part.Add(entries, entries.Hashes(nil), nil)
			merged.Merge(&part)
		}
		if distinct > maxListed {
			want.Counts = nil
		}
		got := merged.Frequencies()
		if got.Rows != want.Rows || got.Sum != want.Sum || !maps.Equal(got.Counts, want.Counts) {
			t.Errorf("%d values: got %v, want %v", distinct, got, want)
		}
	}
}
