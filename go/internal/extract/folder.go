package extract

import (
	"context"
	"path/filepath"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/dataset"
)

// prepareFolder chooses where to write, keeps what can be kept and clears the rest.
// Every refusal comes before the first change.
func (j *Job) prepareFolder(ctx context.Context) error {
	old, err := j.chooseFolder(ctx)
	if err != nil {
		return err
	}
	if !old.Empty {
		j.report("verifying", "")
		if err := j.refuseToReplace(ctx, old); err != nil {
			return err
		}
		if err := j.bindSource(); err != nil {
			return err
		}
		if err := j.reuse(ctx, old); err != nil {
			return err
		}
	}
	if err := j.removeStale(old); err != nil {
		return err
	}
	if len(j.pending()) == 0 {
		return nil
	}
	if _, err := j.folder.Put(dataset.ManifestFile, j.draftManifest()); err != nil {
		return err
	}
	return j.folder.AdmitWorkers(j.tableNames())
}

// refuseToReplace fails if resuming would lose what is written.
func (j *Job) refuseToReplace(ctx context.Context, old *dataset.Contents) error {
	if err := j.refuseAnotherCensus(ctx, old); err != nil {
		return err
	}
	return j.refuseToDrop(old)
}

// removeStale deletes what earlier runs wrote and this one does not keep.
func (j *Job) removeStale(old *dataset.Contents) error {
	written, err := old.Written(j.tableNames())
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, checkpoint := range j.checkpoints {
		if checkpoint != nil {
			kept[dataset.CheckpointPath(checkpoint.Name)] = true
			for _, file := range checkpoint.Files {
				kept[file.Path] = true
			}
		}
	}
	j.folder.RemoveEmpty(old.Tables())
	return j.folder.Remove(slices.DeleteFunc(written, func(name string) bool { return kept[name] }))
}

func (j *Job) tableNames() (names []string) {
	for _, t := range j.plan.Tables {
		names = append(names, t.Entity.Name)
	}
	return names
}

// refuseDeviceNames fails on Windows for a table named like a device, such as AUX or CON.
func (j *Job) refuseDeviceNames() error {
	for _, name := range j.tableNames() {
		if !filepath.IsLocal(name) {
			return fault.New(fault.Schema, "Windows allows no folder named %s, so that entity cannot be extracted. "+
				"Leave it out of `entity`, export it to a file, or rename it in the dictionary", name)
		}
	}
	return nil
}

// chooseFolder points the writer at the output or at its staging folder, and returns what is there.
func (j *Job) chooseFolder(ctx context.Context) (*dataset.Contents, error) {
	output, staging, r := j.output, j.output.Staging(), j.request
	if r.Resume || r.Overwrite {
		if err := output.Promote(); err != nil { // an overwrite may have died on its last steps
			return nil, err
		}
	}
	old, staged := output.Contents(), staging.Contents()
	switch {
	case old.Empty && staged.Empty:
		return old, nil
	case !old.Empty && !old.Ours && !staged.Ours:
		return nil, fault.New(fault.Output,
			"%s is not empty and is not an rxdb dataset; choose an empty or new folder", output.Dir)
	case !r.Resume && !r.Overwrite:
		return nil, fault.New(fault.Output, "%s already holds a dataset; "+
			"add `resume=True` to continue or repair it, or `overwrite=True` to replace it", output.Dir)
	}
	if _, err := old.Written(j.tableNames()); err != nil {
		return nil, err
	}
	goesOn, err := j.continuesOverwrite(ctx, staged)
	switch {
	case err != nil:
		return nil, err
	case goesOn:
		j.folder = staging
		return staged, nil
	case !r.Overwrite:
		return old, nil
	}
	j.folder = staging
	if err := output.DiscardStaging(); err != nil {
		return nil, err
	}
	return staging.Contents(), nil
}

// continuesOverwrite reports whether this run takes up an interrupted overwrite.
func (j *Job) continuesOverwrite(ctx context.Context, staged *dataset.Contents) (bool, error) {
	if !j.request.Resume || !staged.Ours {
		return false, nil
	}
	// Without leave to overwrite, it must be the very same run, and only its parts can show of what census.
	sameRequest := dataset.HashOf(staged.Manifest.Request) == dataset.HashOf(j.recordedRequest())
	if !j.request.Overwrite && (!sameRequest || len(staged.Checkpoints) == 0) {
		return false, nil
	}
	err := j.refuseToReplace(ctx, staged)
	if fault.KindOf(err) == fault.CheckpointMismatch {
		return false, nil
	}
	return err == nil, err
}
