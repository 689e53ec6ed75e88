package classic

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rxdb/go/internal/column"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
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
	file, err := os.Open(f.Path)
	if err == nil {
		defer file.Close()
		_, err = file.ReadAt(buffer[:size], int64(offset))
	}
	return buffer, fault.Wrap(fault.DatabaseOpen, err, "cannot read %s at byte %d; it may have changed since the database was opened", f.Name, offset)
}

// folder finds declared files at or below the dictionary's folder, and nowhere else.
type folder struct {
	root     string
	listings map[string]map[string][]string // folder -> folded name -> names on disk
}

func newFolder(root string) *folder {
	return &folder{root: root, listings: map[string]map[string][]string{}}
}

// FilesArrived reports whether db is a classic database, and a file that was absent when it was opened is now there.
func FilesArrived(db engine.Database) bool {
	native, ok := db.(*database)
	if !ok {
		return false
	}
	disk := newFolder(filepath.Dir(native.file.Path))
	return slices.ContainsFunc(native.absent, func(declared string) bool {
		again := dataFile{declared: declared}
		disk.locate(&again)
		return again.problem == ""
	})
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

// locate tries ever shorter tails of the declared path, ignoring case.
func (d *folder) locate(f *dataFile) {
	if f.problem != "" {
		return
	}
	parts := splitPath(f.declared)
	if len(parts) == 0 {
		f.problem = "the dictionary names no file for it"
		return
	}
	f.problem = fmt.Sprintf("file %s is absent from the dictionary's folder", parts[len(parts)-1])
	for parts = parts[max(0, len(parts)-32):]; len(parts) > 0; parts = parts[1:] {
		matches := d.match(parts)
		if len(matches) > 1 {
			f.problem = "its file could be any of " + strings.Join(matches, ", ")
			return
		}
		if len(matches) == 1 {
			var err error
			f.problem = ""
			if f.File, err = engine.Stat(filepath.Join(d.root, matches[0]), matches[0]); err != nil {
				f.problem = err.Error()
			}
			return
		}
	}
}

// match only follows names that a listing holds, so ".." and drive letters lead nowhere.
func (d *folder) match(parts []string) []string {
	matches := []string{""}
	for _, part := range parts {
		var next []string
		for _, parent := range matches {
			names := d.list(parent)[foldName(part)]
			if slices.Contains(names, part) {
				names = []string{part}
			}
			for _, name := range names {
				next = append(next, path.Join(parent, name))
			}
		}
		matches = next
	}
	return matches
}

func (d *folder) list(relative string) map[string][]string {
	if d.listings[relative] == nil {
		listing := map[string][]string{}
		entries, _ := os.ReadDir(filepath.Join(d.root, relative)) // what cannot be listed holds no match
		for _, entry := range entries {
			listing[foldName(entry.Name())] = append(listing[foldName(entry.Name())], entry.Name())
		}
		d.listings[relative] = listing
	}
	return d.listings[relative]
}

// locateFiles finds every data file of a dictionary.
func (d *dictionary) locateFiles(root string) {
	disk := newFolder(root)
	locate := func(f *dataFile) bool {
		sound := f.problem == ""
		if disk.locate(f); sound && f.problem != "" {
			d.absent = append(d.absent, f.declared)
		}
		return f.problem == ""
	}
	claims := map[string][]*dataFile{}
	usual := map[string]bool{}
	for _, e := range d.schema.Entities {
		if !e.IsRoot() {
			locate(d.pointers[e])
			usual[d.pointers[e].declaredFolder()] = true
		}
		for _, stored := range d.columns[e] {
			if locate(&stored.file) {
				claims[stored.file.Path] = append(claims[stored.file.Path], &stored.file)
			}
		}
	}
	// A file from the author's private folder must not be mistaken for its namesake here.
	for _, files := range claims {
		if slices.ContainsFunc(files, func(f *dataFile) bool { return f.declaredFolder() != files[0].declaredFolder() }) {
			for _, f := range files {
				if !usual[f.declaredFolder()] {
					f.problem = fmt.Sprintf("file %s is absent; %s belongs to another variable", f.declared, f.Name)
				}
			}
		}
	}
}
