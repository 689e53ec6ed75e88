// Package internal holds no code. Its tests hold the rules that span the folders.
package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const prefix = "rxdb/go/internal/"

// mayImport gives, for each top folder, the others that it may import.
var mayImport = map[string][]string{
	"base":     {},
	"model":    {"base"},
	"store":    {"base", "model"},
	"engine":   {"base", "model", "store"},
	"plan":     {"base", "model", "store", "engine"},
	"validate": {"base", "model", "store", "engine", "plan"},
	"extract":  {"base", "model", "store", "engine", "plan", "validate"},
	"analysis": {"base", "model", "store", "engine", "plan"},
	"sample":   {"base"},
	"testkit":  {"base", "model", "store", "engine", "sample"},
}

// mayNameAnEngine are the folders that choose between the engines, or test one. The rest see only the interface.
var mayNameAnEngine = []string{"engine/", "extract/qualify/", "testkit/"}

func goFiles(t *testing.T, top string) (paths []string) {
	err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			paths = append(paths, filepath.ToSlash(path))
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("no Go files under %s: %v", top, err)
	}
	return paths
}

func TestEachLayerImportsOnlyThoseBelowIt(t *testing.T) {
	for _, path := range goFiles(t, ".") {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		layer, _, _ := strings.Cut(path, "/")
		allowed, known := mayImport[layer]
		if !known {
			t.Errorf("%s is in no layer", path)
		}
		for _, imported := range ownImports(t, path) {
			other, _, _ := strings.Cut(imported, "/")
			if other != layer && !slices.Contains(allowed, other) {
				t.Errorf("%s may not import %s", path, imported)
			}
			isEngine := strings.HasPrefix(imported, "engine/classic") || strings.HasPrefix(imported, "engine/redengine")
			holdsPath := func(folder string) bool { return strings.HasPrefix(path, folder) }
			if isEngine && !slices.ContainsFunc(mayNameAnEngine, holdsPath) {
				t.Errorf("%s must reach %s through the engine interface", path, imported)
			}
		}
	}
}

func ownImports(t *testing.T, path string) (imports []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), prefix); ours {
			imports = append(imports, imported)
		}
	}
	return imports
}
