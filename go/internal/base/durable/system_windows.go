package durable

import (
	"errors"

	"golang.org/x/sys/windows"
)

// lock opens the file without sharing it.
func lock(path string) (func(), error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const unshared = 0
	handle, err := windows.CreateFile(
		name, windows.GENERIC_WRITE, unshared, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errLocked
	}
	return func() { windows.CloseHandle(handle) }, err
}

// syncDir has no counterpart on Windows, where NTFS journals renames.
func syncDir(string) error { return nil }

func isDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// mayPass reports whether an open file may have caused err. Renaming over one is refused as "access denied".
func mayPass(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// heldOpen asks to have a file alone, and returns the refusal if its being open is the reason.
// Even a holder that lets it be deleted, as DuckDB does, can keep its name from being used again.
func heldOpen(path string) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil
	}
	const unshared = 0
	handle, err := windows.CreateFile(name, windows.DELETE, unshared, nil, windows.OPEN_EXISTING, 0, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return err
	}
	if err == nil {
		windows.CloseHandle(handle)
	}
	return nil
}

// FreeBytes is the space left for this user on a folder's disk.
func FreeBytes(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

// isOwn reports whether this user owns a file.
func isOwn(path string) bool {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := security.Owner()
	if err != nil || owner == nil {
		return false
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && owner.Equals(user.User.Sid)
}
