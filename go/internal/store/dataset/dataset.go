package dataset

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Dataset is a dataset's manifest and codebook, and the way to its files.
type Dataset struct {
	Dir      string
	Manifest *Manifest
	Schema   *schema.Schema
	// Tables come parents first. Parts has each part's files, in the manifest's order.
	Tables []*StoredTable
	Parts  [][]*File
	// The hashes of the two documents as they were read.
	ManifestSHA256, CodebookSHA256 string
}

// Load opens a finished dataset. It checks the documents that it reads, and not the Parquet files.
func Load(path string) (*Dataset, error) {
	d, err := Open(path)
	if err == nil {
		err = d.Unchanged()
	}
	if err == nil && d.CodebookSHA256 != d.Manifest.CodebookSHA256 {
		err = fault.New(fault.OutputCorruption, "%s in %s was changed after extraction; extract again with `resume=True` to restore it", CodebookFile, d.Dir)
	}
	return d, err
}

// Unchanged fails unless the dataset on disk is finished, and is still the one that was opened.
func (d *Dataset) Unchanged() error {
	var success Success
	if _, err := ReadDocument(d.Dir, SuccessFile, &success); err != nil {
		return unfinished(d.Dir, err)
	}
	if success.ManifestSHA256 != d.ManifestSHA256 {
		return fault.New(fault.OutputCorruption, "%s in %s does not match %s: it was edited, or the dataset was rewritten after it was loaded", ManifestFile, d.Dir, SuccessFile)
	}
	return nil
}

func unfinished(dir string, cause error) error {
	return fault.New(fault.OutputCorruption, "the dataset in %s is unfinished (%v); finish it by running the same extract with `resume=True`", dir, cause)
}

// IsIn reports whether a folder holds a dataset, finished or not.
func IsIn(folder fs.FS) bool {
	return slices.ContainsFunc([]string{ManifestFile, CheckpointDir, lockFile, stagingDir}, func(name string) bool {
		_, err := fs.Stat(folder, name)
		return err == nil
	})
}

// Open reads a dataset's manifest and codebook, and checks that they fit each other.
func Open(path string) (_ *Dataset, err error) {
	d := &Dataset{Manifest: &Manifest{}, Schema: &schema.Schema{}}
	if d.Dir, err = filepath.Abs(path); err != nil {
		return nil, fault.Wrap(fault.Usage, err, "cannot find %s", path)
	}
	if !IsIn(os.DirFS(d.Dir)) {
		return nil, fault.New(fault.Usage, "there is no rxdb dataset in %s; give the folder that extract wrote", d.Dir)
	}
	if d.ManifestSHA256, err = ReadDocument(d.Dir, ManifestFile, d.Manifest); err == nil {
		if d.Manifest.Format == Format && d.Manifest.FormatVersion > FormatVersion {
			return nil, fault.New(fault.IncompatibleRuntime, "the dataset in %s has format version %d, and this rxdb reads up to %d; upgrade rxdb", d.Dir, d.Manifest.FormatVersion, FormatVersion)
		}
		d.CodebookSHA256, err = ReadDocument(d.Dir, CodebookFile, d.Schema)
	}
	if err == nil {
		err = d.link()
	}
	if !At(d.Dir).has(SuccessFile) && (err != nil || d.Manifest.Fingerprint == "") {
		return nil, unfinished(d.Dir, fmt.Errorf("%s is absent", SuccessFile))
	}
	return d, fault.Wrap(fault.OutputCorruption, err, "the dataset in %s is damaged", d.Dir)
}

// link builds the tables. It takes no path on trust: each must be the one that its place implies.
func (d *Dataset) link() error {
	if d.Manifest.Format != Format || d.Manifest.FormatVersion != FormatVersion {
		return fmt.Errorf("%s is not of a known format", ManifestFile)
	}
	entities := d.Schema.Entities
	if len(entities[0].Variables) == 0 {
		entities = entities[1:]
	}
	if len(entities) != len(d.Manifest.Tables) {
		return fmt.Errorf("%s and %s list different tables", ManifestFile, CodebookFile)
	}
	for i, e := range entities {
		tableLayout, entry := layout.NewLayout(e, e.Variables), d.Manifest.Tables[i]
		for j := range min(len(tableLayout.Columns), len(entry.Columns)) {
			// A variable that was not extracted can have forced a suffix on a generated name.
			if c, name := &tableLayout.Columns[j], entry.Columns[j].Name; c.Role != layout.Variable && strings.TrimRight(name, "_") == strings.TrimRight(c.Name, "_") {
				c.Name = name
			}
		}
		if expected := DescribeTable(tableLayout); expected.Name != entry.Name || expected.IdentityScope != entry.IdentityScope || !slices.Equal(expected.Columns, entry.Columns) {
			return fmt.Errorf("%s and %s disagree on the columns of %s", ManifestFile, CodebookFile, e.Name)
		}
		d.Tables = append(d.Tables, &StoredTable{Layout: tableLayout})
	}
	for _, part := range d.Manifest.Parts {
		var files []*File
		level := d.Schema.Named(part.Level)
		for i, entry := range part.Files {
			t := d.Table(d.Schema.Named(entry.Entity))
			if t == nil || level == nil || level.IsRecord() || !level.Contains(t.Entity) || entry.Rows < 0 || entry.Rows > 1<<31 ||
				entry.Path != PartPath(entry.Entity, len(t.Files)) || i == 0 && part.Name != PartName(entry.Entity, len(t.Files)) {
				return fmt.Errorf("%s lists the file %q out of place", ManifestFile, entry.Path)
			}
			file := NewFile(d.Dir, entry, t.Layout, files)
			if t.Entity.IsRecord() && t.Entity.Parent.IsRecord() && file.Parent == nil {
				return fmt.Errorf("%s lists %s without its parent's file", ManifestFile, entry.Path)
			}
			file.Start = t.Rows
			t.Files, t.Rows, files = append(t.Files, file), t.Rows+int(entry.Rows), append(files, file)
		}
		if len(files) == 0 {
			return fmt.Errorf("%s lists a part without files", ManifestFile)
		}
		d.Parts = append(d.Parts, files)
	}
	for i, t := range d.Tables {
		if len(t.Files) == 0 || int64(t.Rows) != d.Manifest.Tables[i].Rows {
			return fmt.Errorf("%s gives %s %d rows, and its files %d", ManifestFile, t.Entity.Name, d.Manifest.Tables[i].Rows, t.Rows)
		}
	}
	return nil
}

// Table returns an entity's table, or nil.
func (d *Dataset) Table(e *schema.Entity) *StoredTable {
	for _, t := range d.Tables {
		if t.Entity == e {
			return t
		}
	}
	return nil
}

// TableNames lists the tables, parents first.
func (d *Dataset) TableNames() (names []string) {
	for _, t := range d.Tables {
		names = append(names, t.Entity.Name)
	}
	return names
}

// Files lists the paths of a table's Parquet files, in order.
func (d *Dataset) Files(name string) (paths []string) {
	if t := d.Table(d.Schema.Named(name)); t != nil {
		for _, file := range t.Files {
			paths = append(paths, file.FullPath)
		}
	}
	return paths
}

// Views maps each table's name to its files.
func (d *Dataset) Views() map[string][]string {
	views := map[string][]string{}
	for _, t := range d.Tables {
		views[t.Entity.Name] = d.Files(t.Entity.Name)
	}
	return views
}
