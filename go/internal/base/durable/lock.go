package durable

import (
	"errors"
	"path/filepath"

	"rxdb/go/internal/base/fault"
)

var errLocked = errors.New("locked")

// Lock takes an exclusive lock that the system drops if this process dies.
// The lock's file is gone after unlock.
func Lock(path string) (unlock func(), err error) {
	unlock, err = lock(path)
	if errors.Is(err, errLocked) {
		const format = "%s is locked: another rxdb run is writing to it; wait for that run, or choose another folder"
		return nil, fault.New(fault.Output, format, filepath.Dir(path))
	}
	return unlock, fault.Wrap(fault.Output, err, "cannot lock %s", filepath.Dir(path))
}
