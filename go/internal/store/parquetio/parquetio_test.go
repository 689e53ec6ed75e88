package parquetio

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/recordkey"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomVector draws a shape, a size, a number of distinct values, a share of nulls and a run length.
func randomVector(random *rand.Rand, t column.Type, nullable bool) *column.Vector {
	rows := pick(random, 1, 7, 8, 9, 127, 129, 1000, 3000)
	entries := pick(random, 1, 2, 3, 5, 17, 254, 255, 256, 257, 2000)
	if random.IntN(40) == 0 { // large ones are rare, as they are slow under the race detector
		rows = 40_000
		entries = pick(random, entries, 70_000)
	}
	shape := pick(random, column.Plain, column.Small, column.Indexed)
	switch shape {
	case column.Plain:
		entries = rows
	case column.Small:
		entries = min(entries, 256)
	}
	v := &column.Vector{}
	drawEntries(random, v.SetPlain(t), entries, nullable)
	if shape != column.Plain {
		drawRows(random, v, shape, rows)
	}
	return v
}

func drawEntries(random *rand.Rand, values *column.Values, entries int, nullable bool) {
	nullsInTen := pick(random, 0, 0, 1, 5, 10)
	bits := pick(random, 3, 12, 31)
	consecutive := random.IntN(3) == 0
	prefixes := []string{"", "ñ", "061471101:", "a prefix of more than sixteen bytes "}
	for entry := range entries {
		number := random.Int64N(1<<bits) - 2
		if consecutive {
			number = int64(entry)
		}
		switch {
		case nullable && random.IntN(10) < nullsInTen:
			values.AppendNull(pick(random, column.Missing, column.NotApplicable))
		case values.Type == column.Text:
			values.AppendText([]byte(prefixes[number&3] + strconv.FormatInt(number, 36)[1:]))
		case values.Type == column.Float64:
			values.Reals = append(values.Reals, mostlyFinite(random, float64(number)/100))
		case values.Type == column.Int64:
			values.Ints = append(values.Ints, number<<30)
		default:
			values.Ints = append(values.Ints, number)
		}
	}
}

func mostlyFinite(random *rand.Rand, number float64) float64 {
	switch random.IntN(50) {
	case 48:
		return math.Inf(-1)
	case 49:
		return math.NaN()
	}
	return number
}

// drawRows gives a Plain vector another shape, with rows that favour its first entries.
func drawRows(random *rand.Rand, v *column.Vector, shape column.Shape, rows int) {
	entries := v.Values.Len()
	runLength := pick(random, 1, 1, 3, 500)
	index := v.SetIndexed(v.Values, rows)
	for row := range index {
		index[row] = uint32(min(random.IntN(entries), random.IntN(entries)))
		if row > 0 && random.IntN(runLength) > 0 {
			index[row] = index[row-1]
		}
	}
	if shape == column.Small {
		small := v.SetSmall(v.Values, rows)
		for row, entry := range index {
			small[row] = uint8(entry)
		}
	}
	if runLength == 1 {
		return
	}
	for row := 1; row <= rows; row++ {
		if row == rows || index[row] != index[row-1] {
			v.Runs = append(v.Runs, uint32(row))
		}
	}
}

func countsOf(v *column.Vector) []int64 {
	if v.Shape == column.Plain {
		return nil
	}
	counts := make([]int64, v.Values.Len())
	for row := range v.Len() {
		counts[v.Entry(row)]++
	}
	return counts
}

// describe spells each row, with "null" for all nulls unless states are wanted.
func describe(v *column.Vector, states bool) []string {
	rows := make([]string, v.Len())
	for row := range rows {
		rows[row] = v.Values.Describe(v.Entry(row))
		if !states && v.Values.State(v.Entry(row)) != column.Valid {
			rows[row] = "null"
		}
	}
	return rows
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, fields []arrow.Field, rows int, chunks ...Chunk) string {
	var out bytes.Buffer
	w, err := NewWriter(&out, arrow.NewSchema(fields, nil))
	check(t, err)
	check(t, w.WriteGroup(rows, chunks))
	check(t, w.Close())
	path := filepath.Join(t.TempDir(), "test.parquet")
	check(t, os.WriteFile(path, out.Bytes(), 0o666))
	return path
}

// readWithArrow uses arrow-go's own decoders, which share nothing with ours.
func readWithArrow(t *testing.T, path string, col int) []string {
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	chunk, err := reader.RowGroup(0).Column(col)
	if err != nil {
		t.Fatal(err)
	}
	rows := reader.NumRows()
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		return readAll(t, rows, chunk, func(x int32) string { return fmt.Sprint(x) })
	case *file.Int64ColumnChunkReader:
		return readAll(t, rows, chunk, func(x int64) string { return fmt.Sprint(x) })
	case *file.Float64ColumnChunkReader:
		return readAll(t, rows, chunk, func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) })
	}
	quote := func(x parquet.ByteArray) string { return strconv.Quote(string(x)) }
	return readAll(t, rows, chunk.(*file.ByteArrayColumnChunkReader), quote)
}

type batchReader[T any] interface {
	ReadBatch(rows int64, values []T, definitions, repetitions []int16) (int64, int, error)
}

func readAll[T any](t *testing.T, rows int64, chunk batchReader[T], spell func(T) string) (out []string) {
	values := make([]T, rows)
	levels := make([]int16, rows)
	n, valid, err := chunk.ReadBatch(rows, values, levels, nil)
	if err != nil || n != rows {
		t.Fatalf("arrow-go read %d of %d rows: %v", n, rows, err)
	}
	if int64(valid) == rows { // a required column has no levels
		column.Fill(levels, 1)
	}
	for _, level := range levels {
		if level == 0 {
			out = append(out, "null")
		} else {
			out = append(out, spell(values[0]))
			values = values[1:]
		}
	}
	return out
}

func mustEqual(t *testing.T, what string, got, want []string) {
	t.Helper()
	for row := range min(len(got), len(want)) {
		if got[row] != want[row] {
			t.Fatalf("%s: row %d of %d is %s, want %s", what, row, len(want), got[row], want[row])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
}

// encodeAs writes a vector in one of the encoder's ways, and returns the file and the position of its states.
func encodeAs(t *testing.T, kind string, encoder *Encoder, v *column.Vector) (path string, stateColumn int) {
	field := arrow.Field{Name: "x", Type: layout.ArrowType(v.Values.Type), Nullable: kind == "nullable"}
	var chunk Chunk
	switch kind {
	case "nullable":
		values, states := encoder.Values(v, countsOf(v), true)
		stateField := arrow.Field{Name: "x__state", Type: layout.StateType}
		return writeFile(t, []arrow.Field{field, stateField}, v.Len(), values, states), 1
	case "values":
		chunk, _ = encoder.Values(v, countsOf(v), false)
	case "runs":
		chunk = encoder.Runs(v, countsOf(v))
	case "sequence":
		for i := range v.Values.Ints {
			v.Values.Ints[i] += 2 // none may be negative
		}
		chunk = encoder.Sequence(v.Ints(nil), Irregular)
	}
	return writeFile(t, []arrow.Field{field}, v.Len(), chunk), NoNulls
}

func checkRuns(t *testing.T, what string, v *column.Vector) {
	row := 0
	for _, end := range v.Runs {
		for ; row < int(end); row++ {
			if v.Entry(row) != v.Entry(int(end)-1) {
				t.Fatalf("%s: row %d is not of its run", what, row)
			}
		}
	}
}

// The encoder, the decoder and the vector are reused throughout, as they are in use.
func TestEveryEncodingReadsBackInBothReaders(t *testing.T) {
	kinds := []string{"values", "nullable", "nullable", "runs", "runs", "sequence"}
	onlyType := map[string]column.Type{"runs": column.Text, "sequence": column.Int32}
	var encoder Encoder
	var decoder Decoder
	var back column.Vector
	seeds := 700
	if testing.Short() {
		seeds = 70
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		kind := kinds[seed%len(kinds)]
		anyType := pick(random, column.Int32, column.Int64, column.Float64, column.Text)
		valueType := cmp.Or(onlyType[kind], anyType)
		what := fmt.Sprintf("seed %d, %s of %s", seed, kind, valueType)
		v := randomVector(random, valueType, kind == "nullable")
		path, stateColumn := encodeAs(t, kind, &encoder, v)

		mustEqual(t, what+", by arrow-go", readWithArrow(t, path, 0), describe(v, false))
		f, err := Open(path)
		if err != nil {
			t.Fatal(what, err)
		}
		for _, states := range []int{stateColumn, AnyNulls} {
			if err := decoder.Read(f, 0, 0, states, &back); err != nil {
				t.Fatal(what, err)
			}
			mustEqual(t, what, describe(&back, states >= 0), describe(v, states >= 0))
		}
		checkRuns(t, what, &back)
		if stateColumn >= 0 {
			want := make([]string, v.Len())
			for row := range want {
				want[row] = strconv.Quote(column.StateNames[v.Values.State(v.Entry(row))])
			}
			mustEqual(t, what+", states", readWithArrow(t, path, 1), want)
		}
	}
}

func TestKeysReadBackInBothReaders(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	var encoder Encoder
	var decoder Decoder
	var keys recordkey.Column
	for seed := range 40 {
		keys.Reset(0)
		var want []string
		for range 1 + random.IntN(5) {
			code := pick(random, "", "0", "061471101", "061471102", "ñ"+strings.Repeat("x", 300))
			numbers := []int64{pick[int64](random, 1, 1, 950, 9_990, 19_990, 999_999_000)}
			for range pick(random, 0, 1, 30, 3000) {
				numbers = append(numbers, numbers[len(numbers)-1]+pick[int64](random, 0, 0, 1, 1, 1, 2, 100))
			}
			keys.Append([]byte(code), numbers)
			for _, number := range numbers {
				want = append(want, strconv.Quote(strings.TrimPrefix(fmt.Sprintf("%s:%d", code, number), ":")))
			}
		}
		field := arrow.Field{Name: "k", Type: layout.ArrowType(column.Text)}
		path := writeFile(t, []arrow.Field{field}, len(want), encoder.Keys(&keys, Pattern(seed%2)))
		mustEqual(t, "by arrow-go", readWithArrow(t, path, 0), want)
		f, err := Open(path)
		check(t, err)
		var back column.Vector
		check(t, decoder.Read(f, 0, 0, NoNulls, &back))
		mustEqual(t, "by ours", describe(&back, true), want)
	}
}

func FuzzDamagedFile(f *testing.F) {
	var encoder Encoder
	for seed := range uint64(6) {
		v := randomVector(rand.New(rand.NewPCG(seed, 9)), column.Text, false)
		if v.Len() <= 1000 {
			values, states := encoder.Values(v, countsOf(v), true)
			text := layout.ArrowType(column.Text)
			fields := []arrow.Field{
				{Name: "x", Type: text, Nullable: true}, {Name: "s", Type: text}, {Name: "k", Type: text},
			}
			data, err := os.ReadFile(writeFile(f, fields, v.Len(), values, states, encoder.Runs(v, nil)))
			check(f, err)
			f.Add(data)
		}
	}
	path := filepath.Join(f.TempDir(), "damaged.parquet")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		damaged, err := Open(path)
		if err != nil || damaged.Groups() == 0 {
			return
		}
		var decoder Decoder
		var v column.Vector
		for col := range damaged.NumColumns() {
			if _, valueType := damaged.Column(col); valueType == "" {
				continue
			}
			err := decoder.Read(damaged, 0, col, AnyNulls, &v)
			if err == nil && len(describe(&v, true)) != damaged.Starts[1] {
				t.Fatalf("column %d gave %d rows of %d without an error", col, v.Len(), damaged.Starts[1])
			}
		}
	})
}
