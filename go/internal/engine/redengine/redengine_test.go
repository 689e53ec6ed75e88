package redengine

import (
	"os"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine/standintest"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/sample"
)

func TestMain(m *testing.M) {
	standintest.ServeIfWorker()
	os.Exit(m.Run())
}

// The provinces are large enough for their variables to be stored in several blocks.
func TestAnyRunOfRowsReadsAsItDoesNatively(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	census, err := sample.Write(t.Context(), sample.Request{Folder: t.TempDir(), Persons: 70_000}, nil)
	must(err)
	fetch := func(db engine.Database, err error) (engine.Records, engine.Projection) {
		must(err)
		t.Cleanup(func() { db.Close() })
		province := db.Schema().Named("PROV")
		person := db.Schema().Named("PERSONA")
		table := engine.Projection{Entity: person, Variables: person.Variables[len(person.Variables)-3:]}
		records, err := db.Fetch(t.Context(), engine.Request{
			Areas:  engine.Areas{Level: province, Spans: []column.Span{{Hi: db.Rows(province)}}},
			Tables: []engine.Projection{{Entity: person.Parent.Parent}, {Entity: person.Parent}, table},
		})
		must(err)
		t.Cleanup(func() { records.Close() })
		return records, table
	}
	options := engine.Options{Path: census.Path, RedEngine: standintest.Library(t, "shuffle=1")}
	ours, ourTable := fetch(Open(t.Context(), options))
	native, nativeTable := fetch(classic.Open(t.Context(), options))
	var got, want column.Vector
	runs := []column.Span{{Hi: 70_000}, {Lo: 16_383, Hi: 16_385}, {Lo: 9_999, Hi: 60_001}, {Lo: 69_999, Hi: 70_000}}
	for i, v := range ourTable.Variables {
		for _, rows := range runs {
			must(ours.Read(v, rows, &got))
			must(native.Read(nativeTable.Variables[i], rows, &want))
			for row := range rows.Len() {
				gotValue := got.Values.Describe(got.Entry(row))
				wantValue := want.Values.Describe(want.Entry(row))
				if gotValue != wantValue {
					t.Fatalf("%s, row %d: %s and not %s", v.Name, rows.Lo+row, gotValue, wantValue)
				}
			}
		}
	}
}
