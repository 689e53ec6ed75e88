package classic_test

import (
	"os"
	"path/filepath"
	"testing"

	"rxdb/go/internal/analysis/read"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/testkit"
)

// fuzzFile replaces one file of a small database. Whatever it then holds, each
// entity either reads with the promised number of rows or gives a typed error.
func fuzzFile(f *testing.F, dictionaryName, fuzzedName string) {
	dir := f.TempDir()
	testkit.Must(0, os.CopyFS(dir, os.DirFS("testdata/town"))) // python/tests/support/town.py, written out
	dictionary := filepath.Join(dir, dictionaryName)
	path := filepath.Join(dir, fuzzedName)
	whole := testkit.Must(os.ReadFile(path))
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		typed := func(err error) bool {
			if err != nil && fault.KindOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return err != nil
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		db, err := classic.Open(t.Context(), engine.Options{Path: dictionary})
		if typed(err) {
			return
		}
		for _, e := range db.Schema().Entities {
			request := read.Request{Entity: e.Name, Labels: true, Limit: 2000}
			table, err := read.New(t.Context(), scan.FromDatabase(db), request)
			if typed(err) {
				continue
			}
			held, err := table.Collect(t.Context())
			if typed(err) {
				continue
			}
			held.Close()
			if held.Rows != table.Rows {
				t.Fatalf("%s gave %d rows of %d", e.Name, held.Rows, table.Rows)
			}
		}
	})
}

func FuzzDic(f *testing.F)      { fuzzFile(f, "town.dic", "town.dic") }
func FuzzDicx(f *testing.F)     { fuzzFile(f, "town.dicx", "town.dicx") }
func FuzzPointers(f *testing.F) { fuzzFile(f, "town.dic", "town0007.ptr") }
