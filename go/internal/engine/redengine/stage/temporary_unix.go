//go:build unix

package stage

import "os"

// createSelfDeleting makes a file that even a killed process cannot leave behind, for it holds census records.
func createSelfDeleting() (*os.File, error) {
	file, err := os.CreateTemp("", "rxdb-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
