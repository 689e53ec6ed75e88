package classic

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
)

// oneColumn opens a database of one entity with one variable, whose declaration has the given extra XML.
func oneColumn(t *testing.T, storage string, size, rows int, data []byte, extra string) *records {
	t.Helper()
	dir := t.TempDir()
	const dictionary = `<redDictionary_XML><root><name>R</name><entity><name>E</name><filename>e.ptr</filename>
		<variable><name>X</name>%s<filename>x.rbf</filename>
		<varDicChoice><datasetType>%s</datasetType><datasetSize>%d</datasetSize></varDicChoice>
		</variable></entity></root></redDictionary_XML>`
	files := map[string][]byte{
		"x.rbf":   data,
		"e.ptr":   binary.LittleEndian.AppendUint32(make([]byte, 4), uint32(rows)),
		"db.dicx": fmt.Appendf(nil, dictionary, extra, storage, size),
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	db, err := Open(t.Context(), engine.Options{Path: filepath.Join(dir, "db.dicx")})
	if err != nil {
		t.Fatal(err)
	}
	whole := engine.Areas{Level: db.Schema().Root(), Spans: []column.Span{{Hi: 1}}}
	return &records{database: db.(*database), areas: whole}
}

func (r *records) describe(rows column.Span) ([]string, error) {
	var v column.Vector
	if err := r.Read(r.schema.Entities[1].Variables[0], rows, &v); err != nil {
		return nil, err
	}
	values := make([]string, v.Len())
	for row := range values {
		values[row] = v.Values.Describe(v.Entry(row))
	}
	return values, nil
}

// requireRecount fails unless the plain reader finds each value as often, and in the same places, as want has it.
func (r *records) requireRecount(t *testing.T, want []string) {
	t.Helper()
	type total struct{ rows, places int }
	add := func(totals map[string]total, value string, rows, places int) {
		totals[value] = total{rows: totals[value].rows + rows, places: totals[value].places + places}
	}
	expected := map[string]total{}
	counted := map[string]total{}
	for place, value := range want {
		add(expected, value, 1, place)
	}
	err := r.Count(t.Context(), r.schema.Entities[1].Variables[0], func(tally engine.Tally) {
		for i, rows := range tally.Counts {
			add(counted, tally.Values.Describe(i), int(rows), int(tally.Places[i]))
		}
	})
	if err != nil || !maps.Equal(counted, expected) {
		t.Fatalf("counted %v, %v; want %v", counted, err, expected)
	}
}

func TestKnownBytes(t *testing.T) {
	const (
		fixed         = "<varType>REAL</varType><decimals>2</decimals>"
		text          = "<varType>STRING</varType>"
		scaledSpecial = "<varType>REAL</varType><decimals>1</decimals>" +
			"<range><rangeMin>1</rangeMin><rangeMax>20</rangeMax></range><missing>21</missing>"
		padded = "01\x00\x00\x00\x00\x00\x00\x00\x00" + "          " + "\xf1\x92a-b-c-d-"
	)
	for _, c := range []struct {
		storage           string
		size              int
		bytes, extra, out string
	}{
		{"BIN", 7, "54b44852", "", "42 45 9 5"},
		{"PCK", 8, "04030201", "", "1 2 3 4"},
		{"PCK", 16, "ea03e903", "", "1001 1002"},
		{"PCK", 27, "c09d110001cc4602", "", "36078 37299"},
		{"PCK", 16, "ea03e903", fixed, "10.01 10.02"},
		{"PCK", 8, "03020100", "<missing>3</missing><notappl>0</notappl>", "not_applicable 1 2 missing"},
		{"PCK", 8, "03020100", "<missing>0</missing><notappl>0</notappl>", "0 1 2 3"},
		{"PCK", 8, "03020100", "<missing>2</missing><notappl>2</notappl>", "0 1 not_applicable 3"},
		{"BIN", 8, "15d2", scaledSpecial, "2.1 missing"},
		{"BIN", 5, "ad00", scaledSpecial, "missing 2"},
		{"LNG", 9, "15000000d200000096000000", scaledSpecial, "2.1 missing 15"},
		{"LNG", 9, "150000000f000000", scaledSpecial, "missing 1.5"},
		{"CHR", 3, hex.EncodeToString([]byte("021210150")), scaledSpecial, "2.1 missing 15"},
		{"INT", 5, "0100ffff", "", "1 65535"},
		{"INT", 5, "0100ffff", "<range><rangeMin>-5</rangeMin><rangeMax>5</rangeMax></range>", "1 -1"},
		{"LNG", 9, "feffffff", "", "4294967294"},
		{"LNG", 9, "feffffffffffffff", "<missing>-1</missing>", "-2 missing"},
		{"DBL", 0, "000000000000f83f", fixed, "1.5"},
		{"CHR", 3, hex.EncodeToString([]byte("007    -299 999")), "<missing>999</missing>", "7 missing -2 99 missing"},
		{"CHR", 4, hex.EncodeToString([]byte("01251.25")), fixed, "1.25 1.25"},
		{"CHR", 10, hex.EncodeToString([]byte(padded)), text, `"01" "" "ñ’a-b-c-d-"`},
	} {
		data, _ := hex.DecodeString(c.bytes)
		want := strings.Fields(c.out)
		db := oneColumn(t, c.storage, c.size, len(want), data, c.extra)
		db.requireRecount(t, want)
		got, err := db.describe(column.Span{Hi: len(want)})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s %d %s: got %v, %v; want %v", c.storage, c.size, c.bytes, got, err, want)
		}
	}
}

// valueBitByBit is the plain twin of the unpackers.
func valueBitByBit(data []byte, storage string, width, row int) (value uint64) {
	for bit := row * width; bit < (row+1)*width; bit++ {
		at := bit / 8
		if storage == "PCK" {
			at = at/4*4 + 3 - at%4 // a word's bytes come in reverse
		}
		isSet := (data[at] >> (7 - bit%8)) & 1
		value = 2*value + uint64(isSet)
	}
	return value
}

func TestPackedColumnsDecodeAndCountAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, storage := range []string{"BIN", "PCK"} {
		for width := 1; width <= 32; width++ {
			rows := 1 + random.IntN(700)
			data := make([]byte, (rows*width+31)/32*4)
			for i := range data { // the padding is random too
				data[i] = byte(random.Uint32())
			}
			want := make([]string, rows)
			for row := range want {
				want[row] = fmt.Sprint(valueBitByBit(data, storage, width, row))
			}
			db := oneColumn(t, storage, width, rows, data, "")
			for range 20 {
				lo := random.IntN(rows)
				span := column.Span{Lo: lo, Hi: lo + 1 + random.IntN(rows-lo)}
				wanted := want[span.Lo:span.Hi]
				got, err := db.describe(span)
				if err != nil || !slices.Equal(got, wanted) {
					t.Fatalf("%s %d, rows %v: got %v, %v; want %v", storage, width, span, got, err, wanted)
				}
			}
			db.requireRecount(t, want)
		}
	}
}

func TestUnexplainedBytesAreNamedErrors(t *testing.T) {
	for _, c := range []struct {
		storage    string
		size, rows int
		data       string
		extra      string
		message    string
	}{
		{"CHR", 2, 3, "01x203", "", `row 2 of file x.rbf holds "x2"`},
		{"CHR", 1, 12, "aaaaaaaaaa\x81a", "<varType>STRING</varType>",
			"row 11 of file x.rbf is not valid windows-1252"},
		{"PCK", 8, 5, "1234", "", "has 4 bytes, but its 5 rows need 8"},
		{"PCK", 4, 200, strings.Repeat("x", 200), "", "it fits 8 bits a value, not the declared 4"},
		{"PCK", 33, 1, "12345678", "", "is not one that rxdb can read"},
		{"PCK", 8, 4, "1234", "<missing>none</missing>", `"none" where a number belongs`},
	} {
		_, err := oneColumn(t, c.storage, c.size, c.rows, []byte(c.data), c.extra).describe(column.Span{Hi: c.rows})
		if fault.KindOf(err) != fault.DatabaseOpen || !strings.Contains(err.Error(), c.message) {
			t.Errorf("got %v, want a DatabaseOpenError with %q", err, c.message)
		}
	}
}
