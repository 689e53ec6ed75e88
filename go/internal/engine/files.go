package engine

import (
	"context"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// File is a source file as it was when the database was opened.
type File struct {
	Path   string `json:"-"`
	Name   string `json:"name"` // relative to the dictionary's folder, with forward slashes
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"` // set by Hash
	stamp  durable.Stamp
}

// Stat records the present state of a regular file.
func Stat(path, name string) (File, error) {
	stamp, err := durable.StampOf(path, name)
	if err != nil {
		return File{}, fault.New(fault.DatabaseOpen, "%w", err)
	}
	return File{Path: path, Name: name, Size: stamp.Size, stamp: stamp}, nil
}

// Unchanged fails if any of the database's files changed since it was opened.
func Unchanged(db Database) error {
	for _, file := range db.Files(nil) {
		now, err := Stat(file.Path, file.Name)
		if err != nil || now.stamp != file.stamp {
			return fault.New(fault.DatabaseOpen, "the source file %s changed while rxdb was using it; "+
				"wait until nothing writes to the database, then run again", file.Path)
		}
	}
	return nil
}

// Hash sets the file's SHA256.
func (f *File) Hash(ctx context.Context) (err error) {
	f.SHA256, err = durable.HashFile(ctx, f.Path)
	return fault.Wrap(fault.DatabaseOpen, err, "cannot read %s", f.Name)
}
