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

// BenchmarkPersons is for profiling: go test ./go/internal/analysis/read -run - -bench Persons -cpuprofile cpu.out
func BenchmarkPersons(b *testing.B) {
	db := testkit.Open(b, testkit.Census(b, 4_500_000))
	output := b.TempDir()
	testkit.Must(extract.Run(b.Context(), db, extract.Request{Output: output}, nil))
	sources := map[string]scan.Source{
		"database": scan.FromDatabase(db),
		"dataset":  scan.FromDataset(testkit.Must(dataset.Load(output))),
	}
	for name, source := range sources {
		b.Run("read-"+name, func(b *testing.B) {
			for b.Loop() {
				table := testkit.Must(read.New(b.Context(), source, read.Request{Entity: "PERSONA"}))
				testkit.Must(table.Collect(b.Context())).Close()
			}
		})
		b.Run("tabulate-"+name, func(b *testing.B) {
			request := tabulate.Request{Entity: "PERSONA", By: []string{"RADIO", "EDAD"}}
			for b.Loop() {
				testkit.Must(tabulate.Run(b.Context(), source, request)).Close()
			}
		})
	}
}
