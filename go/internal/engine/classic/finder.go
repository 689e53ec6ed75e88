package classic

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/engine"
)

// dataDepth is how many folders deep the data may lie in a folder that the user named.
const dataDepth = 4

// finder finds declared files in the folders that the user named, and nowhere else.
type finder struct {
	home     string                         // the dictionary's folder
	roots    []string                       // where to look, in order
	listings map[string]map[string][]string // folder -> folded name -> names on disk
	// advice is for a file that is absent.
	advice string
}

// newFinder looks in the data folder, in the dictionary's, and in those above that within the one that was opened.
func (db *database) newFinder() *finder {
	d := &finder{home: filepath.Dir(db.file.Path), listings: map[string]map[string][]string{}}
	if db.options.Data != "" {
		d.roots = append(d.roots, db.options.Data)
	}
	d.roots = append(d.roots, d.home)
	if top := db.options.Top; top != "" {
		folder := d.home
		for len(folder) > len(top) && strings.HasPrefix(folder, top) {
			folder = filepath.Dir(folder)
			d.roots = append(d.roots, folder)
		}
	}
	var pointers []*dataFile
	for _, e := range db.schema.Entities[1:] {
		pointers = append(pointers, db.pointers[e])
	}
	if len(pointers) > 0 && !slices.ContainsFunc(pointers, d.has) {
		d.findDataFolder(cmp.Or(db.options.Data, db.options.Top), pointers)
	}
	return d
}

func (d *finder) has(f *dataFile) bool { return len(d.candidates(splitPath(f.declared))) > 0 }

// findDataFolder adds the one folder within top that holds pointer files, whatever it is called now.
// The folder is chosen for all files at once, so that two releases are never mixed.
func (d *finder) findDataFolder(top string, pointers []*dataFile) {
	holdsPointers := func(folder string) bool {
		return slices.ContainsFunc(pointers, func(f *dataFile) bool {
			parts := splitPath(f.declared)
			if len(parts) == 0 {
				return false
			}
			name := foldName(parts[len(parts)-1])
			return len(d.list(folder)[name]) > 0
		})
	}
	var found []string
	if top != "" {
		for _, folder := range foldersBelow(top, dataDepth) {
			if holdsPointers(folder) {
				found = append(found, folder)
			}
		}
	}
	switch len(found) {
	case 0:
		d.advice = "; if the data files lie in another folder, name it with `data=\"FOLDER\"`"
	case 1:
		d.roots = slices.Insert(d.roots, 0, found[0])
	default:
		d.advice = "; data files lie in " + strings.Join(found, " and ") + ": choose one with `data=\"FOLDER\"`"
	}
}

// foldersBelow does not follow links.
func foldersBelow(top string, depth int) (folders []string) {
	if depth == 0 {
		return nil
	}
	entries, _ := os.ReadDir(top) // what cannot be listed holds no match
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folder := filepath.Join(top, entry.Name())
			folders = append(folders, folder)
			folders = append(folders, foldersBelow(folder, depth-1)...)
		}
	}
	return folders
}

// locate sets a file's path, or its problem.
func (d *finder) locate(f *dataFile) {
	parts := splitPath(f.declared)
	if len(parts) == 0 {
		f.problem = "the dictionary names no file for it"
		return
	}
	matches := d.candidates(parts)
	names := make([]string, len(matches))
	for i, match := range matches {
		names[i] = d.name(match)
	}
	switch len(matches) {
	case 0:
		f.problem = fmt.Sprintf("file %s is absent", parts[len(parts)-1])
		if strings.EqualFold(path.Ext(f.declared), ".ptr") {
			f.problem += d.advice
		}
	case 1:
		var err error
		if f.File, err = engine.Stat(matches[0], names[0]); err != nil {
			f.problem = err.Error()
		}
	default:
		f.problem = "its file could be any of " + strings.Join(names, ", ")
	}
}

// name is a file's path from the dictionary's folder.
func (d *finder) name(file string) string {
	relative, err := filepath.Rel(d.home, file)
	if err != nil {
		return filepath.Base(file) // on another drive
	}
	return filepath.ToSlash(relative)
}

// candidates tries ever shorter tails of a declared path under each root, ignoring case.
func (d *finder) candidates(parts []string) []string {
	const longestTail = 32
	parts = parts[max(0, len(parts)-longestTail):]
	for _, root := range d.roots {
		for start := range parts {
			if matches := d.match(root, parts[start:]); len(matches) > 0 {
				return matches
			}
		}
	}
	return nil
}

// match only follows names that a listing holds, so ".." and drive letters lead nowhere.
func (d *finder) match(root string, parts []string) []string {
	matches := []string{root}
	for _, part := range parts {
		var next []string
		for _, parent := range matches {
			names := d.list(parent)[foldName(part)]
			if slices.Contains(names, part) {
				names = []string{part}
			}
			for _, name := range names {
				next = append(next, filepath.Join(parent, name))
			}
		}
		matches = next
	}
	return matches
}

func (d *finder) list(folder string) map[string][]string {
	if d.listings[folder] == nil {
		listing := map[string][]string{}
		entries, _ := os.ReadDir(folder) // what cannot be listed holds no match
		for _, entry := range entries {
			folded := foldName(entry.Name())
			listing[folded] = append(listing[folded], entry.Name())
		}
		d.listings[folder] = listing
	}
	return d.listings[folder]
}
