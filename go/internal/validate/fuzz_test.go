package validate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/testkit"
	"rxdb/go/internal/validate"
)

// FuzzDocuments replaces one of a dataset's documents. Validation passes only if it is unchanged, and never crashes.
func FuzzDocuments(f *testing.F) {
	dir := f.TempDir()
	request := extract.Request{Output: dir, Request: plan.Request{Variables: []string{"EDAD", "NOMPROV"}}}
	testkit.Must(extract.Run(f.Context(), testkit.Open(f, testkit.Census(f, 300)), request, nil))
	names := []string{
		dataset.ManifestFile, dataset.CodebookFile, dataset.SourceFile, dataset.CheckpointPath("RADIO-00000"),
	}
	var originals [][]byte
	for i, name := range names {
		originals = append(originals, testkit.Must(os.ReadFile(filepath.Join(dir, name))))
		f.Add(uint8(i), originals[i])
		f.Add(uint8(i), []byte("null"))
		f.Add(uint8(i), bytes.ReplaceAll(originals[i], []byte(`"PERSONA`), []byte(`"../PERSONA`)))
		f.Add(uint8(i), bytes.ReplaceAll(originals[i], []byte(`"area": true`), []byte(`"area": false`)))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		i := int(which) % len(names)
		path := filepath.Join(dir, names[i])
		defer os.WriteFile(path, originals[i], 0o666)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		report, err := validate.Run(t.Context(), dir, validate.Options{})
		if err != nil && fault.KindOf(err) != fault.IncompatibleRuntime {
			t.Fatal(err)
		}
		if passed := err == nil && report.OK; passed != bytes.Equal(data, originals[i]) {
			t.Fatalf("%s: passed is %v", names[i], passed)
		}
	})
}
