package open

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/dataset"
)

// searchDepth is how many folders deep a database may lie in a folder or archive.
const searchDepth = 4

// errNoDatabase lets a search go on to the next archive.
var errNoDatabase = errors.New("no database")

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isDictionary(name string) bool {
	return slices.Contains([]string{".dic", ".dicx", ".rxdb"}, extension(name))
}

// isClutter reports the files that archivers and file managers add.
func isClutter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// container is a folder on disk or a ZIP file.
type container struct {
	files fs.FS
	// shown is its path as the user would name it.
	shown string
	// archive is nil for a folder.
	archive *archive
	// nesting counts the ZIP files that it is, or lies in.
	nesting int
}

// show names a path within the container as the user would.
func (c *container) show(name string) string { return filepath.Join(c.shown, filepath.FromSlash(name)) }

// finding is a dictionary, and the folder around it that the user named. Both are paths within the container.
type finding struct {
	*container
	top, dictionary string
}

// finder looks for a database through folders and the ZIP files in them.
type finder struct {
	scratch      *durable.Scratch // made when something is first unpacked
	scratchPaths int
	archives     []*archive
	// unreadable lists the RAR and 7z archives that were met.
	unreadable []string
	// What all the archives hold, to set against the limits.
	entries int
	bytes   float64
}

// find follows a path within a container, which may lead into ZIP files, and searches where it ends.
func (f *finder) find(ctx context.Context, c *container, within string) (*finding, error) {
	stat := func(name string) (fs.FileInfo, error) { return fs.Stat(c.files, name) }
	name, rest, info := existingPart(within, stat)
	switch {
	case info == nil:
	case info.IsDir() && rest == ".":
		return f.search(ctx, c, name)
	case formatOf(c.files, name) != notAnArchive:
		return f.enter(ctx, c, name, rest)
	case isDictionary(name) && rest == ".":
		return &finding{container: c, top: ".", dictionary: name}, nil
	}
	return nil, fault.New(fault.DatabaseOpen, "%s holds no dictionary, folder or ZIP file %s", c.shown, within)
}

// existingPart parts census.zip/base/census.dicx into what exists and the rest. info is nil if nothing does.
func existingPart(whole string, stat func(string) (fs.FileInfo, error)) (name, rest string, info fs.FileInfo) {
	name = whole
	rest = "."
	for {
		if info, err := stat(filepath.ToSlash(name)); err == nil {
			return filepath.ToSlash(name), rest, info
		}
		if filepath.Dir(name) == name {
			return "", "", nil
		}
		rest = path.Join(filepath.Base(name), rest)
		name = filepath.Dir(name)
	}
}

// enter goes on within an archive that a container holds.
func (f *finder) enter(ctx context.Context, c *container, name, within string) (*finding, error) {
	if format := formatOf(c.files, name); format != zipFormat {
		f.unreadable = append(f.unreadable, c.show(name)+" is a "+string(format)+" archive")
		return nil, errNoDatabase
	}
	inner, err := f.openArchive(ctx, c, name)
	if err != nil {
		return nil, err
	}
	return f.find(ctx, inner, within)
}

// search returns the one database nearest to top. Only if there is none does it look into archives.
func (f *finder) search(ctx context.Context, c *container, top string) (*finding, error) {
	if top == "." && dataset.IsIn(c.files) {
		return nil, fault.New(fault.DatabaseOpen, "%s is an extracted dataset, not a Redatam database; "+
			"give its source, or read it with rxdb.load or `rxdb tabulate`, `sql` or `export`", c.shown)
	}
	folders := []string{top}
	var archives []string
	for range searchDepth + 1 {
		var here contents
		for _, folder := range folders {
			entries, err := fs.ReadDir(c.files, folder)
			if err != nil && folder == top {
				return nil, fault.New(fault.DatabaseOpen, "cannot read %s: %w", c.show(top), err)
			}
			here.add(folder, entries)
		}
		found := withoutTwins(here.dictionaries)
		if len(found) > 1 {
			return nil, ambiguous(c, "dictionary", found)
		}
		if len(found) == 1 {
			return &finding{container: c, top: top, dictionary: found[0]}, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		archives = append(archives, here.archives...)
		folders = here.folders
	}
	return f.searchArchives(ctx, c, archives)
}

// contents is what a search meets at one depth. The archives are such only by their names.
type contents struct{ folders, dictionaries, archives []string }

func (c *contents) add(folder string, entries []fs.DirEntry) {
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case isClutter(entry.Name()):
		case entry.IsDir():
			c.folders = append(c.folders, name)
		case isDictionary(name):
			c.dictionaries = append(c.dictionaries, name)
		case mayNameAnArchive(name):
			c.archives = append(c.archives, name)
		}
	}
}

// searchArchives passes over the archives that hold no database, such as one of questionnaires.
// One that cannot be read might hold a database, so it counts.
func (f *finder) searchArchives(ctx context.Context, c *container, names []string) (*finding, error) {
	var only *finding
	failure := errNoDatabase
	var holders []string
	for _, name := range names {
		if formatOf(c.files, name) == notAnArchive {
			continue
		}
		found, err := f.enter(ctx, c, name, ".")
		if errors.Is(err, errNoDatabase) {
			continue
		}
		endsTheSearch := fault.KindOf(err) != fault.DatabaseOpen || f.beyondLimits()
		if err != nil && endsTheSearch {
			return nil, err
		}
		only = found
		failure = err
		holders = append(holders, name)
	}
	if len(holders) > 1 {
		return nil, ambiguous(c, "ZIP file that may be the database", holders)
	}
	return only, failure
}

func ambiguous(c *container, what string, names []string) error {
	remedy := "Name one, as in " + c.show(names[0])
	return fault.List(fault.DatabaseOpen, c.shown+" holds more than one "+what, names, remedy)
}

// explainAbsence says why nothing was found in what the user named.
func (f *finder) explainAbsence(named string) error {
	if len(f.unreadable) > 0 {
		return fault.New(fault.DatabaseOpen, "%s, which rxdb does not read; unpack it and open the folder",
			strings.Join(f.unreadable, ", and "))
	}
	return fault.New(fault.DatabaseOpen, "%s holds no Redatam dictionary (.dic, .dicx or .rxdb) within %d folders",
		named, searchDepth)
}

// withoutTwins drops each .dic that has a .dicx of the same name, which describes the same data.
func withoutTwins(names []string) []string {
	present := map[string]bool{}
	for _, name := range names {
		present[strings.ToLower(name)] = true
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return extension(name) == ".dic" && present[strings.ToLower(name)+"x"]
	})
}
