package parquetio

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
)

// randomVector draws a shape, a size, a number of distinct values, a share of nulls and a run length.
func randomVector(random *rand.Rand, t column.Type, nullable bool) *column.Vector {
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	rows, entries := pick(1, 7, 8, 9, 127, 129, 1000, 40_000), pick(1, 2, 3, 5, 17, 254, 255, 256, 257, 70_000)
	shape := column.Shape(random.IntN(3))
	if shape == column.Plain {
		entries = rows
	} else if shape == column.Small {
		entries = min(entries, 256)
	}
	v, nullShare, bits := &column.Vector{}, pick(0, 0, 1, 5, 10), pick(3, 12, 31)
	values, consecutive := v.SetPlain(t), random.IntN(3) == 0
	for entry := range entries {
		number := random.Int64N(1<<bits) - 2
		if consecutive {
			number = int64(entry)
		}
		switch {
		case nullable && random.IntN(10) < nullShare:
			values.AppendNull(column.State(1 + random.IntN(2)))
		case t == column.Text:
			values.AppendText([]byte([]string{"", "ñ", "061471101:", "a prefix of more than sixteen bytes "}[number&3] + strconv.FormatInt(number, 36)[1:]))
		case t == column.Float64:
			values.Reals = append(values.Reals, []float64{float64(number) / 100, math.Inf(-1), math.NaN()}[max(0, random.IntN(50)-47)])
		case t == column.Int64:
			values.Ints = append(values.Ints, number<<30)
		default:
			values.Ints = append(values.Ints, number)
		}
	}
	if shape == column.Plain {
		return v
	}
	index, run := make([]uint32, rows), pick(1, 1, 3, 500)
	for row := range index {
		if index[row] = uint32(min(random.IntN(entries), random.IntN(entries))); row > 0 && random.IntN(run) > 0 {
			index[row] = index[row-1]
		}
	}
	copy(v.SetIndexed(values, rows), index)
	if shape == column.Small {
		for row, small := 0, v.SetSmall(values, rows); row < rows; row++ {
			small[row] = uint8(index[row])
		}
	}
	for row := 1; row <= rows && run > 1; row++ {
		if row == rows || index[row] != index[row-1] {
			v.Runs = append(v.Runs, uint32(row))
		}
	}
	return v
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
		if rows[row] = v.Values.Describe(v.Entry(row)); !states && v.Values.State(v.Entry(row)) != column.Valid {
			rows[row] = "null"
		}
	}
	return rows
}

func writeFile(t testing.TB, fields []arrow.Field, rows int, chunks ...Chunk) string {
	var out bytes.Buffer
	path := filepath.Join(t.TempDir(), "test.parquet")
	w, err := NewWriter(&out, arrow.NewSchema(fields, nil))
	if err != nil || w.WriteGroup(rows, chunks) != nil || w.Close() != nil || os.WriteFile(path, out.Bytes(), 0o666) != nil {
		t.Fatal("cannot write the file", err)
	}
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
	return readAll(t, rows, chunk.(*file.ByteArrayColumnChunkReader), func(x parquet.ByteArray) string { return strconv.Quote(string(x)) })
}

func readAll[T any](t *testing.T, rows int64, chunk interface {
	ReadBatch(int64, []T, []int16, []int16) (int64, int, error)
}, spell func(T) string) (out []string) {
	values, levels := make([]T, rows), slices.Repeat([]int16{1}, int(rows))
	if n, valid, err := chunk.ReadBatch(rows, values, levels, nil); err != nil || n != rows {
		t.Fatalf("arrow-go read %d of %d rows: %v", n, rows, err)
	} else if int64(valid) == rows {
		column.Fill(levels, 1)
	}
	for _, level := range levels {
		if level == 0 {
			out = append(out, "null")
		} else {
			out, values = append(out, spell(values[0])), values[1:]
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

// The encoder, the decoder and the vector are reused throughout, as they are in use.
func TestEveryEncodingReadsBackInBothReaders(t *testing.T) {
	var encoder Encoder
	var decoder Decoder
	var back column.Vector
	for seed := range uint64(700) {
		random := rand.New(rand.NewPCG(seed, 0))
		kind := []string{"values", "nullable", "nullable", "runs", "keys", "sequence"}[seed%6]
		valueType := []column.Type{column.Int32, column.Int64, column.Float64, column.Text}[random.IntN(4)]
		if fixed, ok := map[string]column.Type{"runs": column.Text, "keys": column.Text, "sequence": column.Int32}[kind]; ok {
			valueType = fixed
		}
		v := randomVector(random, valueType, kind == "nullable")
		fields, chunks, stateColumn := []arrow.Field{{Name: "x", Type: layout.ArrowType(valueType), Nullable: kind == "nullable"}}, make([]Chunk, 2), NoNulls
		switch kind {
		case "runs":
			chunks[0] = encoder.Runs(v, countsOf(v))
		case "keys":
			chunks[0] = encoder.Keys(v)
		case "sequence":
			for i := range v.Values.Ints {
				v.Values.Ints[i] += 2
			}
			chunks[0] = encoder.Sequence(v)
		case "nullable":
			fields, stateColumn = append(fields, arrow.Field{Name: "x__state", Type: layout.StateType}), 1
			fallthrough
		default:
			chunks[0], chunks[1] = encoder.Values(v, countsOf(v), kind == "nullable")
		}
		path, what := writeFile(t, fields, v.Len(), chunks[:len(fields)]...), fmt.Sprintf("seed %d, %s of %s", seed, kind, valueType)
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
		for row, run := 0, 0; run < len(back.Runs); row++ {
			if row == int(back.Runs[run]) {
				run++
			} else if back.Entry(row) != back.Entry(int(back.Runs[run])-1) {
				t.Fatalf("%s: row %d is not of its run", what, row)
			}
		}
		if stateColumn >= 0 {
			want := make([]string, v.Len())
			for row := range want {
				want[row] = strconv.Quote(column.StateNames[v.Values.State(v.Entry(row))])
			}
			mustEqual(t, what+", states", readWithArrow(t, path, 1), want)
		}
	}
}

func FuzzDamagedFile(f *testing.F) {
	var encoder Encoder
	for seed := range uint64(6) {
		v := randomVector(rand.New(rand.NewPCG(seed, 9)), column.Text, false)
		if v.Len() <= 1000 {
			values, states := encoder.Values(v, countsOf(v), true)
			text := layout.ArrowType(column.Text)
			data, _ := os.ReadFile(writeFile(f, []arrow.Field{{Name: "x", Type: text, Nullable: true}, {Name: "s", Type: text}, {Name: "k", Type: text}}, v.Len(), values, states, encoder.Keys(v)))
			f.Add(data)
		}
	}
	path := filepath.Join(f.TempDir(), "damaged.parquet")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		damaged, err := Open(path)
		var decoder Decoder
		var v column.Vector
		for col := 0; err == nil && damaged.Groups() > 0 && col < damaged.NumColumns(); col++ {
			if _, known := damaged.Column(col); known != "" && decoder.Read(damaged, 0, col, AnyNulls, &v) == nil && len(describe(&v, true)) != damaged.Starts[1] {
				t.Fatalf("column %d gave %d rows of %d without an error", col, v.Len(), damaged.Starts[1])
			}
		}
	})
}
