package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"rxdb/go/internal/fault"
)

// searchDepth is how many folders deep a database may lie in what the user named.
const searchDepth = 4

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isDictionary(name string) bool {
	return slices.Contains([]string{".dic", ".dicx", ".rxdb"}, extension(name))
}

// isClutter reports the files that archivers and file managers add.
func isClutter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// findDictionary returns the one database nearest the top of a folder or archive, which messages call shown.
func findDictionary(files fs.FS, top, shown string) (string, error) {
	folders := []string{top}
	for range searchDepth {
		var found, below []string
		for _, folder := range folders {
			entries, err := fs.ReadDir(files, folder)
			if err != nil && folder == top {
				return "", fault.New(fault.DatabaseOpen, "cannot read %s: %w", shown, err)
			}
			for _, entry := range entries {
				switch name := path.Join(folder, entry.Name()); {
				case isClutter(entry.Name()):
				case name == "dataset-manifest.json":
					return "", fault.New(fault.DatabaseOpen, "%s is an extracted dataset, not a Redatam database; give its source, or read it with rxdb.load or `rxdb tabulate`, `sql` or `export`", shown)
				case entry.IsDir():
					below = append(below, name)
				case isDictionary(name):
					found = append(found, name)
				}
			}
		}
		switch found = withoutTwins(found); len(found) {
		case 0:
			folders = below
		case 1:
			return found[0], nil
		default:
			return "", fault.List(fault.DatabaseOpen, shown+" holds more than one dictionary", found, "Name one, as in "+path.Join(shown, found[0]))
		}
	}
	return "", fault.New(fault.DatabaseOpen, "%s holds no Redatam dictionary (.dic, .dicx or .rxdb)", shown)
}

// withoutTwins drops each .dic that has a .dicx of the same name, which describes the same data.
func withoutTwins(names []string) []string {
	present := map[string]bool{}
	for _, name := range names {
		present[strings.ToLower(name)] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return extension(name) == ".dic" && present[strings.ToLower(name)+"x"] })
}
