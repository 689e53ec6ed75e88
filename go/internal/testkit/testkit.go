// Package testkit is what the Go tests share.
package testkit

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/sample"
	"rxdb/go/internal/store/dataset"
)

// Must is for steps that only prepare a test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Census writes a sample and returns its dictionary.
func Census(t testing.TB, persons int) string {
	request := sample.Request{Folder: t.TempDir(), Persons: persons, Seed: 1}
	return Must(sample.Write(t.Context(), request, nil)).Path
}

// Open opens a classic database.
func Open(t testing.TB, dictionary string) engine.Database {
	return Must(classic.Open(t.Context(), engine.Options{Path: dictionary}))
}

// Snapshot maps each file below dir to its hash.
func Snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content := Must(os.ReadFile(filepath.Join(dir, name)))
			files[name] = dataset.Hash(content)
		}
		return nil
	})
	return files
}
