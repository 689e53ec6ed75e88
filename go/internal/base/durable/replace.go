package durable

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"rxdb/go/internal/base/fault"
)

// Replacement is a file that a user named, which any writer may make under a temporary name beside it.
// Unlike a File it is not synced: it can be made again, so it need not wait to be safe from a power cut.
type Replacement struct {
	// Temporary is where to write. It does not exist yet.
	Temporary string
	path      string
}

// Replace begins a file that will appear at path, and makes its folder.
func Replace(path string) (*Replacement, error) {
	folder := filepath.Dir(path)
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, cannotWrite(path, syscall.EEXIST)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, cannotWrite(path, err)
	}
	if err := AwaitFree(path); err != nil { // now, and not after the work of writing
		return nil, err
	}
	var tag [6]byte
	rand.Read(tag[:])
	name := fmt.Sprintf(".rxdb-%x.tmp", tag)
	return &Replacement{Temporary: filepath.Join(folder, name), path: path}, nil
}

// Commit puts the file in place. Its writer must have closed it.
func (r *Replacement) Commit() error {
	// os.Rename would say only that it exists, which the user has allowed.
	if info, err := os.Lstat(r.path); err == nil && info.IsDir() {
		return cannotWrite(r.path, syscall.EISDIR)
	}
	err := patiently(r.path, func() error { return os.Rename(r.Temporary, r.path) })
	if err == nil || fault.KindOf(err) == fault.Output {
		return err
	}
	return cannotWrite(r.path, err)
}

// Discard removes the temporary file, if it was not committed.
func (r *Replacement) Discard() { os.Remove(r.Temporary) }

// cannotWrite gives the system's reason alone, as the temporary name means nothing to the user.
func cannotWrite(path string, cause error) error {
	reason := cause.Error()
	if number, ok := errors.AsType[syscall.Errno](cause); ok {
		text := number.Error()
		reason = strings.ToUpper(text[:1]) + text[1:]
	}
	return fault.New(fault.Output, "cannot write %s: %s", path, reason)
}
