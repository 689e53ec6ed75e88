package extract

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
)

// RunTask writes one part of a Job that another process began. It uses one core,
// as the executor decides how many tasks run at once. Running it twice is harmless.
func RunTask(ctx context.Context, db engine.Database, task Task) error {
	level, err := validate.ParseLevel(task.ValidationLevel)
	if err != nil {
		return err
	}
	schemaHash, runtimeHash := identity(db)
	if runtimeHash != task.RuntimeHash {
		return fault.New(fault.IncompatibleRuntime,
			"this worker has another rxdb or engine than the run that planned part %s; "+
				"install the same on every machine", task.Name)
	}
	differs := fault.New(fault.DatabaseOpen, "this worker sees another %s than the run that planned part %s; "+
		"put the database on shared storage, and leave it unchanged", db.Files(nil)[0].Path, task.Name)
	if schemaHash != task.SchemaHash {
		return differs
	}
	part := task.part(db.Schema())
	if !slices.Equal(sizes(db.Files(part.Tables)), task.SourceSizes) {
		return differs
	}
	// A task can outlive its run. Joining comes before the check, so that both are about the same run.
	folder, leave, err := dataset.Join(task.Output)
	if err != nil {
		return err
	}
	defer leave()
	if !task.isAwaited() {
		return fault.New(fault.Output, "this worker sees no run in %s that waits for part %s", task.Output, task.Name)
	}
	w := newWriter(db, folder, level, 1, func(int64) {})
	w.mayCommit = folder.Admitted
	w.apart = true
	_, err = w.writePart(ctx, &task, part, func() (string, error) { return task.SourceHash, nil })
	return err
}

// isAwaited reports whether the output has the draft manifest of a run with this very part.
func (t *Task) isAwaited() bool {
	var manifest dataset.Manifest
	_, err := dataset.ReadDocument(t.Output, dataset.ManifestFile, &manifest)
	if err != nil || manifest.Fingerprint != "" {
		return false
	}
	return slices.ContainsFunc(manifest.Parts, func(p dataset.PartEntry) bool {
		sameSource := p.SourceHash == t.SourceHash || p.SourceHash == "" // a new dataset's draft precedes the hashing
		sameDatabase := p.SchemaHash == t.SchemaHash && p.RuntimeHash == t.RuntimeHash
		return sameSource && sameDatabase && p.QueryHash == t.QueryHash
	})
}
