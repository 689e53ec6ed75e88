package extract

import (
	"context"
	"slices"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/fault"
)

// prepareFolder chooses where to write, keeps what can be kept and clears the rest.
// Every refusal comes before the first change.
func (j *Job) prepareFolder(ctx context.Context) error {
	old, err := j.chooseFolder()
	if err != nil {
		return err
	}
	if !old.Empty {
		if err := j.refuseToDrop(old); err != nil {
			return err
		}
		j.report("verifying", "")
		if err := j.bindSource(); err != nil {
			return err
		}
		if err := j.reuse(ctx, old); err != nil {
			return err
		}
	}
	stale, _ := dataset.Survey(j.folder.Dir, append(old.Tables(), j.tableNames()...))
	kept := map[string]bool{}
	for _, checkpoint := range j.checkpoints {
		if checkpoint != nil {
			kept[dataset.CheckpointPath(checkpoint.Name)] = true
			for _, file := range checkpoint.Files {
				kept[file.Path] = true
			}
		}
	}
	if err := j.folder.Remove(slices.DeleteFunc(stale, func(name string) bool { return kept[name] })); err != nil || len(j.pending()) == 0 {
		return err
	}
	_, err = j.folder.Put(dataset.ManifestFile, j.draftManifest())
	return err
}

func (j *Job) tableNames() (names []string) {
	for _, t := range j.plan.Tables {
		names = append(names, t.Entity.Name)
	}
	return names
}

// chooseFolder points the writer at the output or at its staging folder, and returns what is there.
func (j *Job) chooseFolder() (*dataset.Contents, error) {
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
		return nil, fault.New(fault.Output, "%s is not empty and is not an rxdb dataset; choose an empty or new folder", output.Dir)
	case !r.Resume && !r.Overwrite:
		return nil, fault.New(fault.Output, "%s already holds a dataset; add --resume to continue or repair it, or --overwrite to replace it", output.Dir)
	}
	if _, foreign := dataset.Survey(output.Dir, append(old.Tables(), j.tableNames()...)); len(foreign) > 0 {
		return nil, fault.List(fault.Output, output.Dir+" holds files that rxdb did not write, and that readers would take for data", foreign, "Move them out and run again.")
	}
	sameRequest := staged.Ours && dataset.HashOf(staged.Manifest.Request) == dataset.HashOf(r.Request)
	switch {
	case r.Resume && (sameRequest || r.Overwrite && staged.Ours && j.refuseToDrop(staged) == nil):
		j.folder = staging // an interrupted overwrite goes on
		return staged, nil
	case !r.Overwrite:
		return old, nil
	}
	j.folder = staging
	return &dataset.Contents{Empty: true, Manifest: &dataset.Manifest{}}, output.DiscardStaging()
}
