package open

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zip"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/unzip"
)

// unpack writes the dictionary's folder under into or, if the data is not there, all of top.
func (a *archive) unpack(ctx context.Context, top, dictionary, into string) error {
	files := a.filesIn(path.Dir(dictionary))
	if !slices.ContainsFunc(files, marksData) {
		files = a.filesIn(top)
	}
	var mutex sync.Mutex
	return parallel.Each(ctx, parallel.Cores(), len(files), func(ctx context.Context, i int) error {
		err := a.unpackFile(ctx, files[i], filepath.Join(into, filepath.FromSlash(files[i].Name)))
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		// Names that differ only in case are one name on some disks.
		mutex.Lock()
		defer mutex.Unlock()
		a.repeated = append(a.repeated, files[i].Name)
		return nil
	})
}

func (a *archive) filesIn(folder string) (files []*zip.File) {
	for _, file := range a.File {
		if folder == "." || strings.HasPrefix(file.Name, folder+"/") {
			files = append(files, file)
		}
	}
	return files
}

// marksData reports a file that lies only among a database's data. A few derived columns may lie elsewhere.
func marksData(file *zip.File) bool {
	return slices.Contains([]string{".ptr", ".rbfx"}, extension(file.Name)) && !isClutter(path.Base(file.Name))
}

// refuseRepeats fails if any of the files, which were unpacked under into, had a rival of the same name.
func (a *archive) refuseRepeats(into string, used ...engine.File) error {
	for _, name := range a.repeated {
		repeated, err := os.Stat(filepath.Join(into, filepath.FromSlash(name)))
		if err != nil {
			continue // it was not needed
		}
		for _, file := range used {
			info, err := os.Stat(file.Path)
			if err == nil && os.SameFile(info, repeated) {
				return a.ambiguous(name)
			}
		}
	}
	return nil
}

func (a *archive) unpackFile(ctx context.Context, file *zip.File, target string) error {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return fault.New(fault.DatabaseOpen, "%s has a password; unzip it and open the folder", a.shown)
	}
	err := unzip.Target{Path: target, Mode: 0o600}.Unpack(ctx, file)
	var pathErr *fs.PathError
	switch {
	case errors.As(err, &pathErr):
		return fault.New(fault.Output, "cannot unpack %s: %w; "+
			"set TMPDIR (TMP on Windows) to a folder with room, or unzip it yourself", a.shown, err)
	case err != nil:
		return fault.New(fault.DatabaseOpen,
			"cannot unpack %s from %s: %w; if another program can unzip it, open the folder", file.Name, a.shown, err)
	}
	return nil
}
