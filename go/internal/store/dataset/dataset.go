package dataset

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rxdb/go/internal/base/fault"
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
		const format = "%s in %s was changed after extraction; extract again with `resume=True` to restore it"
		err = fault.New(fault.OutputCorruption, format, CodebookFile, d.Dir)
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
		const format = "%s in %s does not match %s: it was edited, or the dataset was rewritten after it was loaded"
		return fault.New(fault.OutputCorruption, format, ManifestFile, d.Dir, SuccessFile)
	}
	return nil
}

func unfinished(dir string, cause error) error {
	const format = "the dataset in %s is unfinished (%v); finish it by running the same extract with `resume=True`"
	return fault.New(fault.OutputCorruption, format, dir, cause)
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
	d.ManifestSHA256, err = ReadDocument(d.Dir, ManifestFile, d.Manifest)
	if err == nil {
		if d.Manifest.Format == Format && d.Manifest.FormatVersion > FormatVersion {
			const format = "the dataset in %s has format version %d, and this rxdb reads up to %d; upgrade rxdb"
			return nil, fault.New(fault.IncompatibleRuntime, format, d.Dir, d.Manifest.FormatVersion, FormatVersion)
		}
		d.CodebookSHA256, err = ReadDocument(d.Dir, CodebookFile, d.Schema)
	}
	if err == nil {
		err = d.link()
	}
	complete := err == nil && d.Manifest.Fingerprint != ""
	if !complete && !At(d.Dir).has(SuccessFile) {
		return nil, unfinished(d.Dir, fmt.Errorf("%s is absent", SuccessFile))
	}
	return d, fault.Wrap(fault.OutputCorruption, err, "the dataset in %s is damaged", d.Dir)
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
