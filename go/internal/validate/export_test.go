package validate

import "testing"

// LimitDuckDB sets DuckDB's memory until the test ends.
func LimitDuckDB(t *testing.T, bytes int64) {
	usual := duckDBMemory
	duckDBMemory = func() int64 { return bytes }
	t.Cleanup(func() { duckDBMemory = usual })
}
