package output

import (
	"context"
	"os"
	"path/filepath"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/dataset"
)

// Destination is a file that the user named, to be written whole or not at all.
type Destination struct {
	Path      string `json:"path"` // absolute
	Overwrite bool   `json:"overwrite"`
}

// Begin refuses a destination that would spoil something. The caller must discard what it returns.
func (d Destination) Begin() (*durable.Replacement, error) {
	if _, err := os.Lstat(d.Path); err == nil && !d.Overwrite {
		return nil, fault.New(fault.Usage, "%s exists; choose another name, or add `overwrite=True`", d.Path)
	}
	folder := filepath.Dir(d.Path)
	if isTable(folder) {
		return nil, fault.New(fault.Usage,
			"%s is a table of a dataset, which another file would spoil; choose another folder", folder)
	}
	return durable.Replace(d.Path)
}

// Write has write make a temporary file, and puts that in place unless write fails or is cancelled.
func (d Destination) Write(ctx context.Context, write func(temporary string) error) error {
	file, err := d.Begin()
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file.Temporary); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return file.Commit()
}

func isTable(folder string) bool {
	if _, err := os.Stat(dataset.PartPath(folder, 0)); err != nil {
		return false
	}
	parent := folder + string(filepath.Separator) + ".." // not cleaned, as the folder may be a link
	return dataset.IsIn(os.DirFS(parent))
}
