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
		if err := durable.SyncDir(next.Dir); err != nil {
			return err
		}
	}
	if !next.has(movingFile) {
		return nil
	}
	for _, name := range visible(next.Dir) {
		files := []string{name}
		if !slices.Contains(documents, name) {
			files = visible(next.path(name))
			for i := range files {
				files[i] = path.Join(name, files[i])
			}
		}
		for _, file := range files {
			if err := durable.Rename(next.path(file), f.path(file)); err != nil {
				return err
			}
		}
	}
	if err := f.sync(f.Contents().Tables()); err != nil {
		return err
	}
	if err := durable.Rename(next.path(movingFile), f.path(SuccessFile)); err != nil {
		return err
	}
	if err := durable.SyncDir(f.Dir); err != nil {
		return err
	}
	return f.DiscardStaging()
}
