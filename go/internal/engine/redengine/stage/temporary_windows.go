package stage

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createSelfDeleting makes a file that even a killed process cannot leave behind, for it holds census records.
func createSelfDeleting() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "rxdb-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
