package durable

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"rxdb/go/internal/base/fault"
)

// A scratch folder holds its lock and, apart from it, the caller's files.
const (
	scratchLock  = "lock"
	scratchFiles = "files"
)

// hostTag keeps machines that share a temporary folder, and perhaps not its locks, away from each other's files.
var hostTag = sync.OnceValue(func() string {
	name, _ := os.Hostname() // hosts without a name share a tag
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x", sum[:4])
})

var scratchName = regexp.MustCompile(`^rxdb-[a-z]+-([0-9a-f]{8})-[A-Z2-7]{26,}$`)

// Scratch is a private folder within the system's temporary folder.
// If its process is killed, the system drops its lock and a later SweepScratch removes it.
type Scratch struct {
	// Dir is absolute, and starts empty.
	Dir    string
	remove func()
}

// NewScratch sweeps, and then makes a folder named for its purpose, which is one lower-case word.
func NewScratch(purpose string) (*Scratch, error) {
	SweepScratch()
	top, unlock, err := claimScratch(purpose)
	if err != nil {
		return nil, noScratch(err)
	}
	s := &Scratch{Dir: filepath.Join(top, scratchFiles)}
	s.remove = sync.OnceFunc(func() { removeScratch(top, unlock) })
	if err := os.Mkdir(s.Dir, 0o700); err != nil {
		s.Remove()
		return nil, noScratch(err)
	}
	return s, nil
}

// Remove deletes the folder. It may be called again.
func (s *Scratch) Remove() { s.remove() }

func noScratch(cause error) error {
	return fault.New(fault.Output,
		"cannot make a temporary folder: %w; set TMPDIR (TMP on Windows) to a folder with room", cause)
}

func claimScratch(purpose string) (top string, unlock func(), err error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	for {
		top = filepath.Join(parent, fmt.Sprintf("rxdb-%s-%s-%s", purpose, hostTag(), rand.Text()))
		if err := os.Mkdir(top, 0o700); err != nil {
			return "", nil, err
		}
		lockPath := filepath.Join(top, scratchLock)
		unlock, err = lock(lockPath)
		switch {
		case err == nil:
			return top, unlock, nil
		case errors.Is(err, errLocked), errors.Is(err, fs.ErrNotExist):
			continue // another process swept it before it was locked
		default:
			// This file system has no locks, so no sweep can take the folder either.
			return top, func() { os.Remove(lockPath) }, nil
		}
	}
}

// SweepScratch removes the scratch folders that this user's dead processes left. What cannot be removed stays.
func SweepScratch() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		match := scratchName.FindStringSubmatch(entry.Name())
		top := filepath.Join(os.TempDir(), entry.Name())
		ofThisHost := match != nil && match[1] == hostTag()
		if !ofThisHost || !entry.IsDir() || !isOwn(top) {
			continue
		}
		if unlock, err := lock(filepath.Join(top, scratchLock)); err == nil {
			removeScratch(top, unlock)
		}
	}
}

// removeScratch deletes files only under the lock, as the folder may be one that its maker is about to lock.
func removeScratch(top string, unlock func()) {
	os.RemoveAll(filepath.Join(top, scratchFiles))
	unlock()
	os.Remove(top)
}
