package read_test

import (
	"testing"

	"rxdb/go/internal/analysis/read"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/analysis/tabulate"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/testkit"
)

// BenchmarkPersons is for profiling: go test ./go/internal/read -run - -bench Persons -cpuprofile cpu.out
func BenchmarkPersons(b *testing.B) {
	db, output := testkit.Open(b, testkit.Census(b, 4_500_000)), b.TempDir()
	testkit.Must(extract.Run(b.Context(), db, extract.Request{Output: output}, nil))
	for name, source := range map[string]scan.Source{"database": scan.FromDatabase(db), "dataset": scan.FromDataset(testkit.Must(dataset.Load(output)))} {
		b.Run("read-"+name, func(b *testing.B) {
			for b.Loop() {
				testkit.Must(testkit.Must(read.New(b.Context(), source, read.Request{Entity: "PERSONA"})).Collect(b.Context())).Close()
			}
		})
		b.Run("tabulate-"+name, func(b *testing.B) {
			for b.Loop() {
				testkit.Must(tabulate.Run(b.Context(), source, tabulate.Request{Entity: "PERSONA", By: []string{"RADIO", "EDAD"}})).Close()
			}
		})
	}
}
