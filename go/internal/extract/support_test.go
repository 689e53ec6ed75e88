package extract_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/sample"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// census writes a sample and returns its dictionary.
func census(t testing.TB, persons int) string {
	return must(sample.Write(t.Context(), sample.Request{Folder: t.TempDir(), Persons: persons, Seed: 1}, nil)).Path
}

func open(t testing.TB, dictionary string) engine.Database {
	return must(classic.Open(t.Context(), engine.Options{Path: dictionary}))
}

// snapshot maps each file below dir to its hash.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = dataset.Hash(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return nil
	})
	return files
}
