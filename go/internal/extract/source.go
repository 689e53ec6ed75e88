package extract

import (
	"context"
	"slices"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/store/dataset"
)

// startHashing hashes the source while the first parts are written.
func (j *Job) startHashing(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	j.source = parallel.Start(func() ([]engine.File, error) {
		files := slices.Clone(j.db.Files(j.plan.Tables))
		return files, parallel.Each(ctx, j.encoders.Size(), len(files), func(ctx context.Context, i int) error {
			return j.encoders.Do(ctx, func(*groupEncoder) error { return files[i].Hash(ctx) })
		})
	})
	return func() {
		cancel()
		_, _ = j.source()
	}
}

// sourceHash covers just the files that a part depends on.
func (j *Job) sourceHash(part int) (string, error) {
	all, err := j.source()
	if err != nil {
		return "", err
	}
	hashes := map[string]string{}
	for _, file := range all {
		hashes[file.Path] = file.SHA256
	}
	var used []string
	for _, file := range j.db.Files(j.plan.Parts[part].Tables) {
		used = append(used, hashes[file.Path])
	}
	return dataset.HashOf(used), nil
}

// bindSource waits for the hashes and completes every task's contract.
func (j *Job) bindSource() (err error) {
	for i := range j.tasks {
		if j.tasks[i].SourceHash, err = j.sourceHash(i); err != nil {
			return err
		}
	}
	return nil
}
