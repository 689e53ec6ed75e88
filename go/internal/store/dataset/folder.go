package dataset

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// Working files. Their leading dots hide them from Parquet readers.
const (
	lockFile   = ".rxdb-lock"
	tempDir    = ".rxdb-temp"
	stagingDir = ".rxdb-next"
)

// Folder is a dataset being written. Every change goes through it, and the first removes _SUCCESS.
type Folder struct {
	Dir    string
	unseal func() error
	// workspace is set for a worker, which has no lock of its own; see Join.
	workspace string
}

// At returns the folder at dir, which a running extraction has locked.
func At(dir string) *Folder {
	f := &Folder{Dir: dir}
	f.unseal = sync.OnceValue(func() error {
		if _, err := os.Lstat(f.path(SuccessFile)); os.IsNotExist(err) {
			return nil
		}
		if err := durable.Remove(f.path(SuccessFile)); err != nil {
			return err
		}
		return durable.SyncDir(dir)
	})
	return f
}

// Lock makes a folder if need be, and keeps other runs out of it until unlock.
func Lock(path string) (f *Folder, unlock func(), err error) {
	dir, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		const format = "choose another output than %s, which cannot be made a folder"
		return nil, nil, fault.Wrap(fault.Output, err, format, path)
	}
	release, err := durable.Lock(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, nil, err
	}
	f = At(dir)
	f.removeTemporary()
	return f, func() {
		f.removeTemporary()
		release()
	}, nil
}

// removeTemporary frees space, and shuts out the workers of the run that is over.
func (f *Folder) removeTemporary() {
	f.dismissWorkers()
	f.Staging().dismissWorkers()
	os.Remove(f.path(stagingDir)) // only if empty
}

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func (f *Folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// Create starts a file.
func (f *Folder) Create(name string) (*durable.File, error) {
	if f.workspace != "" {
		if err := f.Admitted(); err != nil {
			return nil, err
		}
		return durable.Create(f.workspace, f.path(name))
	}
	if err := f.unseal(); err != nil {
		return nil, err
	}
	if err := durable.MakeDir(f.path(tempDir)); err != nil {
		return nil, err
	}
	return durable.Create(f.path(tempDir), f.path(name))
}

// Put saves a document, unless it is there already, and returns its SHA-256.
func (f *Folder) Put(name string, document any) (string, error) {
	data := Encode(document)
	old, err := readFile(f.path(name))
	if err == nil && bytes.Equal(old, data) {
		return Hash(data), nil
	}
	file, err := f.Create(name)
	if err != nil {
		return "", err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return "", err
	}
	return file.Commit()
}

// Remove deletes files, and the folders that this empties. If another program holds one open, it deletes none.
func (f *Folder) Remove(names []string) error {
	for _, name := range names {
		if err := durable.AwaitFree(f.path(name)); err != nil {
			return fault.New(fault.Output, "%w with `resume=True`. The dataset is unchanged", err)
		}
	}
	for _, name := range names {
		if err := f.unseal(); err != nil {
			return err
		}
		if err := durable.Remove(f.path(name)); err != nil {
			return err
		}
		if dir := filepath.Dir(name); dir != "." {
			os.Remove(f.path(dir)) // only if empty
		}
	}
	return nil
}

// RemoveEmpty deletes the folders of these tables that hold nothing.
func (f *Folder) RemoveEmpty(tables []string) {
	for _, name := range visible(f.Dir) {
		info, err := os.Lstat(f.path(name))
		if err == nil && info.IsDir() && slices.Contains(tables, name) {
			os.Remove(f.path(name)) // only if empty
		}
	}
}

// Seal writes _SUCCESS, once all that it vouches for is safely on disk.
func (f *Folder) Seal(success Success, tables []string) error {
	if err := f.sync(tables); err != nil {
		return err
	}
	if _, err := f.Put(SuccessFile, success); err != nil {
		return err
	}
	return durable.SyncDir(f.Dir)
}

func (f *Folder) sync(tables []string) error {
	folders := slices.Concat(tables, []string{CheckpointDir, "."})
	for _, name := range folders {
		if err := durable.SyncDir(f.path(name)); err != nil {
			return err
		}
	}
	return nil
}
