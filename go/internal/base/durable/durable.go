// Package durable changes files so that a crash leaves each one whole or absent.
package durable

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"os"
	"path/filepath"

	"rxdb/go/internal/base/fault"
)

// Intercept is called before each change to the disk, and can fail it. Crash tests set it.
var Intercept func(operation, path string) error

func perform(operation, path string, do func() error) (err error) {
	if Intercept != nil {
		err = Intercept(operation, path)
	}
	if err == nil {
		err = do()
	}
	if isDiskFull(err) {
		return fault.New(fault.Output, "the disk is full (cannot %s %s). "+
			"Finished parts are kept: free some space, then run again with `resume=True`", operation, path)
	}
	return fault.Wrap(fault.Output, err, "cannot %s %s", operation, path)
}

// File is a file being written under a temporary name.
type File struct {
	path   string
	temp   *os.File
	digest hash.Hash
}

// Create starts a file that will appear at path. tempDir exists, on the same disk.
func Create(tempDir, path string) (*File, error) {
	f := &File{path: path, digest: sha256.New()}
	return f, perform("create", path, func() (err error) {
		const newFile = os.O_WRONLY | os.O_CREATE | os.O_EXCL
		f.temp, err = os.OpenFile(filepath.Join(tempDir, rand.Text()), newFile, 0o666)
		return err
	})
}

func (f *File) Write(data []byte) (n int, err error) {
	f.digest.Write(data)
	err = perform("write", f.path, func() (err error) {
		n, err = f.temp.Write(data)
		return err
	})
	return n, err
}

// Commit syncs the file, puts it in place and returns its SHA-256. The name
// itself survives a power cut only after SyncDir.
func (f *File) Commit() (string, error) {
	// Windows cannot rename an open file.
	syncAndClose := func() error { return errors.Join(f.temp.Sync(), f.temp.Close()) }
	if err := perform("sync", f.path, syncAndClose); err != nil {
		return "", err
	}
	return hex.EncodeToString(f.digest.Sum(nil)), Rename(f.temp.Name(), f.path)
}

// Discard removes the temporary file, if it was not committed.
func (f *File) Discard() {
	f.temp.Close()
	os.Remove(f.temp.Name())
}

// MakeDir makes a folder and its parents, unless they are there.
func MakeDir(path string) error {
	return perform("create", path, func() error { return os.MkdirAll(path, 0o777) })
}

// Rename moves a file, making its new folder if need be. If the file is gone, it changes nothing.
func Rename(from, to string) error {
	return perform("rename", to, func() error {
		if _, err := os.Lstat(from); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		return patiently(to, func() error { return os.Rename(from, to) })
	})
}

// Remove deletes a file, if it is there.
func Remove(path string) error {
	return perform("remove", path, func() error {
		err := patiently(path, func() error { return os.Remove(path) })
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// RemoveAll deletes a folder that only rxdb writes to.
func RemoveAll(path string) error {
	return perform("remove", path, func() error {
		return patiently(path, func() error { return os.RemoveAll(path) })
	})
}

// SyncDir makes a folder's renames and removals permanent.
func SyncDir(dir string) error { return perform("sync", dir, func() error { return syncDir(dir) }) }
