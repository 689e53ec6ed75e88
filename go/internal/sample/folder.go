package sample

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rxdb/go/internal/base/fault"
)

// prepareFolder refuses a folder that holds anything but a sample's files.
func prepareFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	const remedy = "write the sample to a new or empty folder"
	ours := fileNames()
	stale := []string{dicxName, dicName}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case ours[name]:
		case strings.HasPrefix(name, dataPrefix) && ours[strings.ToLower(name)]:
			stale = append(stale, name) // earlier versions wrote capitals
		default:
			return fault.New(fault.Usage, "%s already holds %s; %s", folder, name, remedy)
		}
	}
	if len(entries) > 0 && !holdsSample(folder) {
		return fault.New(fault.Usage, "%s holds a dictionary that is not a sample's; %s", folder, remedy)
	}
	for _, name := range stale {
		err := os.Remove(filepath.Join(folder, name))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// holdsSample reports whether the folder's dictionaries, if it has any, carry the sample's title.
func holdsSample(folder string) bool {
	titles := map[string][]byte{dicxName: []byte(title), dicName: legacyText(title)}
	for name, mark := range titles {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil && !bytes.Contains(content, mark) {
			return false
		}
	}
	return true
}
