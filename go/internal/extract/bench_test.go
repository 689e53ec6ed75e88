package extract_test

import (
	"path/filepath"
	"testing"

	"rxdb/go/internal/extract"
	"rxdb/go/internal/testkit"
)

// BenchmarkRun is for profiling: go test ./go/internal/extract -run - -bench Run -cpuprofile cpu.out
func BenchmarkRun(b *testing.B) {
	db := testkit.Open(b, testkit.Census(b, 4_500_000))
	for b.Loop() {
		request := extract.Request{Output: filepath.Join(b.TempDir(), "out")}
		if _, err := extract.Run(b.Context(), db, request, nil); err != nil {
			b.Fatal(err)
		}
	}
}
