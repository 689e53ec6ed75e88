package dataset

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// Workers write under the lock of another process, which cannot always stop them or wait for them.
// So each writes only in a workspace of its own within tempDir, and renames its files from there.
// The lock's holder deletes tempDir before it lets go, and no worker makes it again: from then on
// a worker has no file to rename and nowhere to start one.

// passFile can be deleted from a workspace even where the open file beside it cannot, as on Windows.
const passFile = "pass"

// AdmitWorkers lets other processes Join until the lock is let go. It makes every folder that they will need.
func (f *Folder) AdmitWorkers(tables []string) error {
	if err := f.unseal(); err != nil {
		return err
	}
	folders := append([]string{tempDir, CheckpointDir}, tables...)
	for _, name := range folders {
		if err := durable.MakeDir(f.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// Join returns the folder at dir, for a worker of the run that now holds it. No later run admits that worker.
func Join(dir string) (f *Folder, leave func(), err error) {
	f = &Folder{Dir: dir, workspace: filepath.Join(dir, tempDir, rand.Text())}
	leave = func() { os.RemoveAll(f.workspace) }
	err = os.Mkdir(f.workspace, 0o777)
	if err == nil {
		err = os.WriteFile(filepath.Join(f.workspace, passFile), nil, 0o666)
	}
	if err != nil {
		leave()
		return nil, nil, fault.New(fault.Output, "this worker cannot join a run in %s (%w); "+
			"the run must be going on, and its output on shared storage", dir, err)
	}
	return f, leave, nil
}

// Admitted fails once the run that a worker joined is over.
func (f *Folder) Admitted() error {
	if _, err := os.Lstat(filepath.Join(f.workspace, passFile)); err != nil {
		return fault.New(fault.Output, "the run in %s ended before this worker finished its part", f.Dir)
	}
	return nil
}

// dismissWorkers tries again while a worker starts a file in what is being deleted, or holds one open.
func (f *Folder) dismissWorkers() {
	const attempts, pause = 100, 20 * time.Millisecond
	for range attempts {
		os.RemoveAll(f.path(tempDir))
		if !f.has(tempDir) {
			return
		}
		time.Sleep(pause)
	}
}
