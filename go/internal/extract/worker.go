package extract

import (
	"context"
	"slices"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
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
		return fault.New(fault.IncompatibleRuntime, "this worker has another rxdb or engine than the run that planned part %s; install the same on every machine", task.Name)
	}
	differs := fault.New(fault.DatabaseOpen, "this worker sees another %s than the run that planned part %s; put the database on shared storage, and leave it unchanged", db.Files(nil)[0].Path, task.Name)
	if schemaHash != task.SchemaHash {
		return differs
	}
	part := task.part(db.Schema())
	if !slices.Equal(sizes(db.Files(part.Tables)), task.SourceSizes) {
		return differs
	}
	// A task can outlive its run, and must not write into a later one's dataset.
	stillWanted := func() (string, error) {
		var manifest dataset.Manifest
		_, err := dataset.ReadDocument(task.Output, dataset.ManifestFile, &manifest)
		if err != nil || manifest.Fingerprint != "" || !slices.ContainsFunc(manifest.Parts, func(p dataset.PartEntry) bool {
			return p.QueryHash == task.QueryHash && p.SchemaHash == task.SchemaHash
		}) {
			return "", fault.New(fault.Output, "this worker sees no run in %s that waits for part %s; the output must be on shared storage", task.Output, task.Name)
		}
		return task.SourceHash, nil
	}
	if _, err := stillWanted(); err != nil {
		return err
	}
	w := newWriter(db, dataset.At(task.Output), level, 1, func(int64) {})
	w.mayCommit = func() error { _, err := stillWanted(); return err }
	_, err = w.writePart(ctx, &task, part, stillWanted)
	return err
}
