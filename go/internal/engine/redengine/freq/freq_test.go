package freq

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"golang.org/x/text/encoding/charmap"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

func rowsOf(table ...[]any) *Rows {
	rows := &Rows{Width: len(table[0])}
	for _, value := range slices.Concat(table...) {
		var f Field
		switch value := value.(type) {
		case int:
			f = Field{Type: Integer, Bits: int64(value)}
		case float64:
			f = Field{Type: Real, Bits: int64(math.Float64bits(value))}
		case string:
			f = Field{Type: Text, Length: uint32(len(value)), Bits: int64(len(rows.Text))}
			rows.Text = append(rows.Text, value...)
		}
		rows.Fields = append(rows.Fields, f)
	}
	return rows
}

func readSavedOutput(t *testing.T) [][]any {
	corpus := os.Getenv("RXDB_CORPUS")
	if corpus == "" {
		corpus = "../../../../../../shared/corpus"
		if _, err := os.Stat(corpus); err != nil {
			t.Skip("the corpus of real files is absent, and RXDB_CORPUS is not set")
		}
	}
	path := filepath.Join(corpus, "redengine-freq", "guatemala-dept02.parquet")
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	n := reader.NumRows()
	table := make([][]any, n)
	present := make([]int16, n)
	for i := range reader.RowGroup(0).NumColumns() {
		var values []any
		chunk, err := reader.RowGroup(0).Column(i)
		switch chunk := chunk.(type) {
		case *file.Int64ColumnChunkReader:
			read := make([]int64, n)
			_, _, err = chunk.ReadBatch(n, read, present, nil)
			for _, value := range read {
				values = append(values, int(value))
			}
		case *file.ByteArrayColumnChunkReader:
			read := make([]parquet.ByteArray, n)
			_, _, err = chunk.ReadBatch(n, read, present, nil)
			for _, value := range read {
				values = append(values, string(value))
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		for row := range table {
			var value any
			if present[row] == 1 {
				value = values[0]
				values = values[1:]
			}
			table[row] = append(table[row], value)
		}
	}
	return table
}

func TestRealOutputOfGuatemala(t *testing.T) {
	kinds := append([]schema.Kind{schema.String}, slices.Repeat([]schema.Kind{schema.Integer}, 5)...)
	n := NewNormaliser(Shape{Kinds: kinds, Labels: true}, Decoding{})
	if err := n.Add(rowsOf(readSavedOutput(t)...)); err != nil {
		t.Fatal(err)
	}
	var notApplicable int64
	for cell, count := range n.Counts {
		if n.Dimensions[4].State(cell) == column.NotApplicable {
			notApplicable += count
		}
	}
	// The output's own total row says 162,594, because it leaves out the not-applicable.
	if len(n.Counts) != 6366 || n.Total() != 176632 || notApplicable != 176632-162594 {
		t.Errorf("%d cells of %d records, %d not applicable", len(n.Counts), n.Total(), notApplicable)
	}
	if got := n.Coding.Categories[0]; got != (schema.Category{Code: "02", Label: "El Progreso"}) {
		t.Error(got)
	}
}

func recordsOf(expected int, table ...[]any) (*Cells, []uint32, error) {
	n := NewNormaliser(Shape{Kinds: []schema.Kind{schema.Integer, schema.Integer}}, Decoding{})
	if err := n.Add(rowsOf(table...)); err != nil {
		return nil, nil, err
	}
	cellOf, err := n.ByID(expected)
	return &n.Cells, cellOf, err
}

func TestRecordsArePlacedByIDAndMarginsAreNotStates(t *testing.T) {
	cells, cellOf, err := recordsOf(3,
		[]any{3.0, "3", 0, nil, "__mv__", 9, 1.0},
		[]any{nil, "__tot__", 1, nil, "__na__", 2, 1},
		[]any{1, "1", 0, nil, "__tot__", 1, 1},
		[]any{2, "2", 0, nil, "__na__", 2, 1},
		[]any{1, "1", 0, 99, "__tot__", 0, 1},
	)
	var got []string
	for _, cell := range cellOf {
		got = append(got, cells.Dimensions[1].Describe(int(cell)))
	}
	if err != nil || !slices.Equal(got, []string{"99", "not_applicable", "missing"}) {
		t.Fatal(got, err)
	}
}

func TestFatalConditions(t *testing.T) {
	for _, c := range []struct {
		row  []any
		kind fault.Kind
		says string
	}{
		{[]any{1, "1", 0, 6, "6", 0, 1}, fault.Identity, "more than one record"},
		{[]any{3, "3", 0, 6, "6", 0, 1}, fault.Identity, "not among the 2"},
		{[]any{nil, "__mv__", 3, 6, "6", 0, 1}, fault.Identity, "has no ID"},
		{[]any{nil, "", 0, 6, "6", 0, 1}, fault.Identity, "neither a value nor a state"},
		{[]any{2.5, "2.5", 0, 6, "6", 0, 1}, fault.Validation, "not of its variable's type"},
		{[]any{2, "2", 0, "6", "6", 0, 1}, fault.Validation, "not of its variable's type"},
		{[]any{2, "2", 0, 6, "6", 0, 2}, fault.Validation, "count 2"},
		{[]any{2, "2", 0, 6, "6", 0, 0.5}, fault.Validation, "disclosure control"},
		{[]any{2, "2", 0, 6, "6", 0, nil}, fault.Validation, "disclosure control"},
		{[]any{2, "2", 0, nil, "__odd__", 5, 1}, fault.Validation, "unexpected margin state"},
		{[]any{2, "2", 0, nil, "__tot__", 2, 1}, fault.Validation, "unexpected margin state"},
		{[]any{2, "2", 0, 6, "6", nil, 1}, fault.Validation, "no mask"},
		{[]any{2, "2", 0, nil, "__tot__", 1, 1}, fault.Engine, "stops after 1 of the 2"},
	} {
		_, _, err := recordsOf(2, []any{1, "1", 0, 5, "5", 0, 1}, c.row)
		if fault.KindOf(err) != c.kind || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v: %s %v", c.row, fault.KindOf(err), err)
		}
	}
	if _, _, err := recordsOf(1, []any{1, "1", 0, 1}); fault.KindOf(err) != fault.Engine {
		t.Errorf("too few fields: %v", err)
	}
}

func TestTextMustBeUTF8OrHaveANamedEncoding(t *testing.T) {
	shape := Shape{Kinds: []schema.Kind{schema.String}}
	rows := rowsOf([]any{"A\xf1o  ", "", 0, 1})
	if err := NewNormaliser(shape, Decoding{}).Add(rows); err == nil || !strings.Contains(err.Error(), "encoding") {
		t.Error(err)
	}
	n := NewNormaliser(shape, Decoding{CodePage: charmap.Windows1252.NewDecoder()})
	if err := n.Add(rows); err != nil || n.Dimensions[0].Format(0) != "Año" {
		t.Error(n.Dimensions, err)
	}
}
