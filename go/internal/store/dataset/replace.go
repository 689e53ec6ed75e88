package dataset

import (
	"path"
	"slices"

	"rxdb/go/internal/base/durable"
)

// movingFile is a staged dataset's _SUCCESS, renamed once the old dataset is gone.
const movingFile = ".rxdb-moving"

// Staging is where a replacement is built while the old dataset stays whole.
func (f *Folder) Staging() *Folder { return At(f.path(stagingDir)) }

// DiscardStaging drops an unfinished replacement.
func (f *Folder) DiscardStaging() error {
	if !f.has(stagingDir) {
		return nil
	}
	return durable.RemoveAll(f.path(stagingDir))
}

// Promote replaces the dataset with the staged one, if that is finished. It can
// be interrupted at any step and called again.
func (f *Folder) Promote() error {
	next := f.Staging()
	if next.has(SuccessFile) {
		if err := f.makeWayFor(next); err != nil {
			return err
		}
	}
	if !next.has(movingFile) {
		return nil
	}
	if err := f.moveIn(next); err != nil {
		return err
	}
	return f.DiscardStaging()
}

// makeWayFor deletes the old dataset, and then marks the staged one as moving.
func (f *Folder) makeWayFor(next *Folder) error {
	contents := f.Contents()
	old, err := contents.Written(next.Contents().Tables())
	if err != nil {
		return err
	}
	f.RemoveEmpty(contents.Tables())
	if err := f.Remove(slices.Concat(old, documents)); err != nil {
		return err
	}
	if err := durable.Rename(next.path(SuccessFile), next.path(movingFile)); err != nil {
		return err
	}
	return durable.SyncDir(next.Dir)
}

// moveIn takes the files that are still staged, and _SUCCESS last.
func (f *Folder) moveIn(next *Folder) error {
	for _, file := range next.files() {
		if err := durable.Rename(next.path(file), f.path(file)); err != nil {
			return err
		}
	}
	if err := f.sync(f.Contents().Tables()); err != nil {
		return err
	}
	if err := durable.Rename(next.path(movingFile), f.path(SuccessFile)); err != nil {
		return err
	}
	return durable.SyncDir(f.Dir)
}

// files lists the documents, and what lies in the folders beside them.
func (f *Folder) files() (files []string) {
	for _, name := range visible(f.Dir) {
		if slices.Contains(documents, name) {
			files = append(files, name)
			continue
		}
		for _, file := range visible(f.path(name)) {
			files = append(files, path.Join(name, file))
		}
	}
	return files
}
