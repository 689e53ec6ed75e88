package dataset

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/store/parquetio"
)

const repairHint = "extract again with `resume=True` to repair it"

// maxReads is how often a read is tried on a file whose times keep changing.
const maxReads = 3

// integrity remembers how a file's hash last came out, so that it is hashed again only after a change.
type integrity struct {
	guarded atomic.Bool

	mu      sync.Mutex
	hashed  durable.Stamp
	matches bool
}

// Guard makes every later read check its file against the manifest. Validation goes without:
// it hashes each file itself, and reads a damaged one all the same, to report what else is wrong.
func (d *Dataset) Guard() {
	for _, files := range d.Parts {
		for _, file := range files {
			file.integrity.guarded.Store(true)
		}
	}
}

// Verify fails unless the files have the hashes in the manifest.
func Verify(ctx context.Context, files []*File) error {
	return parallel.Each(ctx, parallel.Cores(), len(files), func(ctx context.Context, i int) error {
		_, err := files[i].verify(ctx)
		return err
	})
}

// verify returns the size and times under which the file had the right hash.
func (f *File) verify(ctx context.Context) (durable.Stamp, error) {
	now, err := durable.StampOf(f.FullPath, f.Path)
	if err != nil {
		return now, fault.New(fault.OutputCorruption, "%v; %s", err, repairHint)
	}
	known := &f.integrity
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.hashed != now {
		hash, err := durable.HashFile(ctx, f.FullPath)
		if err != nil {
			return now, fault.Wrap(fault.OutputCorruption, err, "cannot read %s", f.Path)
		}
		known.hashed = now
		known.matches = hash == f.SHA256
	}
	if !known.matches {
		const format = "%s is damaged or was replaced: its SHA-256 is not the one in the manifest; %s"
		return now, fault.New(fault.OutputCorruption, format, f.Path, repairHint)
	}
	return now, nil
}

// whileIntact runs read. If the file is guarded, read counts only if it saw the bytes that the manifest vouches for.
func (f *File) whileIntact(read func() error) error {
	if !f.integrity.guarded.Load() {
		return f.blamePanic(read())
	}
	for range maxReads {
		before, err := f.verify(context.Background())
		if err != nil {
			return err
		}
		err = read()
		after, _ := durable.StampOf(f.FullPath, f.Path)
		if after == before {
			return f.blamePanic(err)
		}
	}
	return fault.New(fault.OutputCorruption, "%s keeps changing; wait until nothing writes to the dataset", f.Path)
}

// blamePanic lays a panic in the decoder on rxdb, unless the file has the wrong hash.
func (f *File) blamePanic(err error) error {
	var crash *parquetio.PanicError
	if !errors.As(err, &crash) {
		return err
	}
	if _, damage := f.verify(context.Background()); damage != nil {
		return err
	}
	const format = "internal error, please report it: rxdb cannot decode %s, although its hash is right: %v\n%s"
	return fault.New(fault.Internal, format, f.Path, crash.Cause, crash.Stack)
}
