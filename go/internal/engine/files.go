package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"

	"rxdb/go/internal/fault"
)

// File is a source file as it was when the database was opened.
type File struct {
	Path   string `json:"-"`
	Name   string `json:"name"` // relative to the dictionary's folder, with forward slashes
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"` // set by Hash
	stamp  stamp
}

// stamp changes whenever a file does.
type stamp struct {
	size, modified, changed int64
}

// Stat records the present state of a regular file.
func Stat(path, name string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, fault.New(fault.DatabaseOpen, "cannot read %s: %w", name, err)
	}
	if !info.Mode().IsRegular() {
		return File{}, fault.New(fault.DatabaseOpen, "%s is not a regular file", path)
	}
	return File{Path: path, Name: name, Size: info.Size(), stamp: stamp{info.Size(), info.ModTime().UnixNano(), changeTime(path)}}, nil
}

// Unchanged fails if any of the database's files changed since it was opened.
func Unchanged(db Database) error {
	for _, file := range db.Files(nil) {
		if now, err := Stat(file.Path, file.Name); err != nil || now.stamp != file.stamp {
			return fault.New(fault.DatabaseOpen, "the source file %s changed while rxdb was using it; wait until nothing writes to the database, then run again", file.Path)
		}
	}
	return nil
}

// Hash sets the file's SHA256.
func (f *File) Hash(ctx context.Context) (err error) {
	f.SHA256, err = HashFile(ctx, f.Path)
	return fault.Wrap(fault.DatabaseOpen, err, "cannot read %s", f.Name)
}

// HashFile returns a file's SHA-256 in hexadecimal.
func HashFile(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest, buffer := sha256.New(), make([]byte, 64<<10)
	for ctx.Err() == nil {
		n, err := io.CopyBuffer(digest, io.LimitReader(file, 16<<20), buffer)
		if n == 0 || err != nil {
			return hex.EncodeToString(digest.Sum(nil)), err
		}
	}
	return "", ctx.Err()
}
