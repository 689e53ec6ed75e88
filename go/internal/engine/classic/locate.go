package classic

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
)

// dataFile is a pointer or column file.
type dataFile struct {
	engine.File          // zero if it was not found
	declared    string   // the path on the dictionary author's machine
	problem     string   // why it cannot be read
	whole       []uint32 // of a short pointer file
	strides     []uint32 // of a pointer file: one entry in every engine.Stride
}

// read returns size bytes from offset, followed by padding zeros.
// Files are not held open, so any number of them can be in use.
func (f *dataFile) read(buffer []byte, offset, size, padding int) ([]byte, error) {
	buffer = column.Resize(buffer, size+padding)
	clear(buffer[size:])
	err := durable.ReadAt(f.Path, buffer[:size], int64(offset))
	return buffer, fault.Wrap(fault.DatabaseOpen, err,
		"cannot read %s at byte %d; it may have changed since the database was opened", f.Name, offset)
}

func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func splitPath(declared string) []string {
	parts := strings.FieldsFunc(strings.TrimSpace(declared), func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(parts, func(part string) bool { return part == "." })
}

// declaredFolder is where the author kept the file, in comparable form.
func (f *dataFile) declaredFolder() string {
	return foldName(path.Dir(path.Join(splitPath(f.declared)...)))
}

// FilesArrived implements engine.Database.
func (db *database) FilesArrived() bool {
	if len(db.absent) == 0 {
		return false
	}
	disk := db.newFinder()
	return slices.ContainsFunc(db.absent, func(declared string) bool {
		again := dataFile{declared: declared}
		disk.locate(&again)
		return again.problem == ""
	})
}

// locateFiles finds every data file of a dictionary.
func (db *database) locateFiles() error {
	if data := db.options.Data; data != "" {
		if info, err := os.Stat(data); err != nil || !info.IsDir() {
			return fault.New(fault.DatabaseOpen,
				"`data` names the folder of the data files, and %s is not a folder", data)
		}
	}
	disk := db.newFinder()
	locate := func(f *dataFile) bool {
		if f.problem != "" {
			return false
		}
		disk.locate(f)
		if f.problem != "" {
			db.absent = append(db.absent, f.declared)
		}
		return f.problem == ""
	}
	claims := map[string][]*dataFile{}
	usual := map[string]bool{}
	for _, e := range db.schema.Entities {
		if !e.IsRoot() {
			locate(db.pointers[e])
			usual[db.pointers[e].declaredFolder()] = true
		}
		for _, stored := range db.columns[e] {
			found := locate(&stored.file)
			if found {
				claims[stored.file.Path] = append(claims[stored.file.Path], &stored.file)
			}
		}
	}
	for _, files := range claims {
		disownNamesakes(files, usual)
	}
	return nil
}

// disownNamesakes keeps a file from the author's private folder from being mistaken for its namesake here.
// All the files were found at one path.
func disownNamesakes(files []*dataFile, usualFolders map[string]bool) {
	keptElsewhere := func(f *dataFile) bool { return f.declaredFolder() != files[0].declaredFolder() }
	if !slices.ContainsFunc(files, keptElsewhere) {
		return
	}
	for _, f := range files {
		if !usualFolders[f.declaredFolder()] {
			f.problem = fmt.Sprintf("file %s is absent; %s belongs to another variable", f.declared, f.Name)
		}
	}
}
