package dataset

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

var (
	partFileName   = regexp.MustCompile(`^part-\d{5,}\.parquet$`)
	checkpointName = regexp.MustCompile(`^.+-\d{5,}\.json$`)
	documents      = []string{ValidationFile, CodebookFile, SourceFile, ManifestFile}
)

// ignored is what file managers and rxdb's own work leave about, and Parquet readers pass over.
func ignored(name string) bool {
	fromWindows := strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
	return fromWindows || strings.HasPrefix(name, ".")
}

func visible(dir string) []string {
	entries, _ := os.ReadDir(dir) // what is not a folder holds nothing
	var names []string
	for _, entry := range entries {
		if !ignored(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Survey lists the files that could be taken for parts of a dataset with these tables.
// ours are named as rxdb names them; foreign are not, or lie in another folder. See also Contents.Written.
func Survey(dir string, tables []string) (ours, foreign []string) {
	for _, folder := range visible(dir) {
		inTable := slices.Contains(tables, folder)
		inCheckpoints := folder == CheckpointDir
		for _, name := range visible(filepath.Join(dir, folder)) {
			isPart := partFileName.MatchString(name)
			switch {
			case inTable && isPart, inCheckpoints && checkpointName.MatchString(name):
				ours = append(ours, path.Join(folder, name))
			case inTable, inCheckpoints, isPart:
				foreign = append(foreign, path.Join(folder, name))
			}
		}
	}
	return ours, foreign
}

// Contents is what earlier runs left in a folder. Damaged documents are passed over.
type Contents struct {
	Dir string
	// Empty says that nothing is there, and Ours that rxdb wrote what is.
	Empty, Ours bool
	Manifest    *Manifest
	Checkpoints map[string]*Checkpoint // by part
}

// Contents looks at the folder.
func (f *Folder) Contents() *Contents {
	c := &Contents{
		Dir:         f.Dir,
		Empty:       len(visible(f.Dir)) == 0,
		Manifest:    &Manifest{},
		Checkpoints: map[string]*Checkpoint{},
	}
	_, err := ReadDocument(f.Dir, ManifestFile, c.Manifest)
	if err != nil || c.Manifest.Format != Format {
		c.Manifest = &Manifest{}
	}
	for _, name := range visible(f.path(CheckpointDir)) {
		checkpoint := &Checkpoint{}
		_, err := ReadDocument(f.Dir, path.Join(CheckpointDir, name), checkpoint)
		if err == nil && checkpoint.Intact() {
			c.Checkpoints[strings.TrimSuffix(name, ".json")] = checkpoint
		}
	}
	c.Ours = c.Manifest.Format == Format || len(c.Checkpoints) > 0
	return c
}

// Tables names every table that the documents mention.
func (c *Contents) Tables() (names []string) {
	for _, t := range c.Manifest.Tables {
		names = append(names, t.Name)
	}
	for _, checkpoint := range c.Checkpoints {
		for _, file := range checkpoint.Files {
			names = append(names, file.Entity)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// listed has the paths of the parts and checkpoints that the documents mention.
func (c *Contents) listed() map[string]bool {
	listed := map[string]bool{}
	for _, part := range c.Manifest.Parts {
		listed[CheckpointPath(part.Name)] = true
		for _, file := range part.Files {
			listed[file.Path] = true
		}
	}
	for name, checkpoint := range c.Checkpoints {
		if name != checkpoint.Name {
			continue // somebody's copy
		}
		listed[CheckpointPath(name)] = true
		for _, file := range checkpoint.Files {
			listed[file.Path] = true
		}
	}
	return listed
}

// Written lists the parts and checkpoints that rxdb wrote here. It fails if any other file could be taken for one
// of them, or lies in the folder of a table to come. A name proves nothing: rxdb lists each file before writing it.
func (c *Contents) Written(coming []string) ([]string, error) {
	listed := c.listed()
	ours, foreign := Survey(c.Dir, slices.Concat(c.Tables(), coming))
	var parts, checkpoints []string
	for _, name := range ours {
		switch {
		case !listed[name]:
			foreign = append(foreign, name)
		case path.Dir(name) == CheckpointDir:
			checkpoints = append(checkpoints, name)
		default:
			parts = append(parts, name)
		}
	}
	if len(foreign) > 0 {
		headline := c.Dir + " holds files that rxdb has no record of writing, and that readers would take for data"
		return nil, fault.List(fault.Output, headline, foreign, "Move them out and run again.")
	}
	// This is the order in which to delete them, so that no part outlives its record.
	return append(parts, checkpoints...), nil
}
