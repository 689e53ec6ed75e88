package redengine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
)

// stem is a file's name without its folder and extension.
func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// sourceFiles lists the dictionary and its data files, none of which is decoded here.
func sourceFiles(ctx context.Context, path string, options engine.Options) ([]engine.File, error) {
	if strings.EqualFold(filepath.Ext(path), ".rxdb") {
		return closedFormatFiles(path)
	}
	native, err := classic.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer native.Close()
	return native.Files(nil), nil
}

// closedFormatFiles goes by names, since rxdb cannot read which files an .rxdb declares.
func closedFormatFiles(path string) ([]engine.File, error) {
	folder, name := filepath.Split(path)
	dictionary, err := engine.Stat(path, name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot list the files beside %s", path)
	}
	ownPrefix := strings.ToLower(stem(path)) + "-"
	var own, others []engine.File
	for _, entry := range entries {
		lower := strings.ToLower(entry.Name())
		if !strings.HasSuffix(lower, ".rbfx") {
			continue
		}
		file, err := engine.Stat(folder+entry.Name(), entry.Name())
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(lower, ownPrefix) {
			own = append(own, file)
		} else {
			others = append(others, file)
		}
	}
	if len(own) == 0 { // a renamed dictionary may use any of them
		own = others
	}
	return slices.Insert(own, 0, dictionary), nil
}
