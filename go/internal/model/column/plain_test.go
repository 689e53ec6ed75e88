package column

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// A cell is the plain twin of a row or an entry: a State for a null, or else an int64, a float64 or a string.
type cell = any

var allTypes = []Type{Int32, Int64, Float64, Text}

// randomCell draws one of some distinct values or, if nullable, now and then a null.
func randomCell(random *rand.Rand, t Type, distinct int, nullable bool) cell {
	if nullable && random.IntN(4) == 0 {
		return NullStates[random.IntN(2)]
	}
	number := int64(random.IntN(distinct)) - 2
	switch t {
	case Text:
		return strconv.FormatInt(number+2, 2)[1:] // some are empty, as the slot of a null is
	case Float64:
		return float64(number) / 4
	case Int64:
		return number * (math.MaxInt64 / int64(distinct+2)) // far apart
	}
	return number
}

func valuesOf(t Type, cells []cell) *Values {
	values := &Values{Type: t}
	for _, c := range cells {
		switch c := c.(type) {
		case State:
			values.AppendNull(c)
		case string:
			values.AppendText([]byte(c))
		case float64:
			values.Reals = append(values.Reals, c)
		case int64:
			values.Ints = append(values.Ints, c)
		}
	}
	return values
}

func cellAt(values *Values, entry int) cell {
	switch {
	case values.State(entry) != Valid:
		return values.State(entry)
	case values.Type == Text:
		return string(values.Text(entry))
	case values.Type == Float64:
		return values.Reals[entry]
	}
	return values.Ints[entry]
}

// twin is a vector, and what it was built from.
type twin struct {
	name    string
	vector  *Vector
	rows    []cell
	entries []int // of each row
}

// randomTwin has entries that repeat or go unused, and rows in short runs, which it may list.
func randomTwin(random *rand.Rand, t Type, shape Shape, rows int) twin {
	sizes := []int{1, 2, 3, 9, 256}
	cells := make([]cell, sizes[random.IntN(len(sizes))])
	if shape == Plain {
		cells = make([]cell, rows)
	}
	nullable := random.IntN(3) > 0
	distinct := sizes[random.IntN(len(sizes))]
	for i := range cells {
		cells[i] = randomCell(random, t, distinct, nullable)
	}
	v := &Vector{Shape: shape, Values: valuesOf(t, cells)}
	w := twin{name: fmt.Sprintf("%d rows of %s in shape %d", rows, t, shape), vector: v}
	listRuns := shape != Plain && random.IntN(2) == 0
	for len(w.rows) < rows {
		entry := len(w.rows)
		length := 1
		if shape != Plain {
			entry = random.IntN(len(cells))
			length = min(1+random.IntN(4), rows-len(w.rows))
		}
		for range length {
			w.rows = append(w.rows, cells[entry])
			w.entries = append(w.entries, entry)
		}
		if listRuns {
			v.Runs = append(v.Runs, uint32(len(w.rows)))
		}
	}
	for _, entry := range w.entries {
		switch shape {
		case Small:
			v.Small = append(v.Small, uint8(entry))
		case Indexed:
			v.Index = append(v.Index, uint32(entry))
		}
	}
	return w
}

// eachTwin visits vectors of every type and shape, with lengths on both sides of a word's.
func eachTwin(visit func(random *rand.Rand, w twin)) {
	random := rand.New(rand.NewPCG(1, 1))
	lengths := slices.Repeat([]int{0, 1, 7, 8, 9, 16, 67, 300}, 6)
	for _, t := range allTypes {
		for _, shape := range []Shape{Plain, Small, Indexed} {
			for _, rows := range lengths {
				visit(random, randomTwin(random, t, shape, rows))
			}
		}
	}
}

// mustHold checks a vector's rows, and that any runs it lists are true.
func mustHold(t *testing.T, what string, v *Vector, want []cell) {
	t.Helper()
	var got []cell
	for row := range v.Len() {
		got = append(got, cellAt(v.Values, v.Entry(row)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
	start := 0
	for _, end := range v.Runs {
		if int(end) <= start || len(slices.Compact(slices.Clone(want[start:end]))) != 1 {
			t.Fatalf("%s: rows %d to %d are no run", what, start, end)
		}
		start = int(end)
	}
	if len(v.Runs) > 0 && start != len(want) {
		t.Fatalf("%s: the runs cover %d of %d rows", what, start, len(want))
	}
}
