package extract

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/validate"
)

// Recomputed is a part that an earlier run wrote, and why it could not be kept.
type Recomputed struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
}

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

// written is one file's claim to rows and variables.
type written struct {
	dataset.Contract
	entity    string
	variables []string
}

// claims lists the files that are there, by the checkpoints and by the manifest, either of which may be lost.
func claims(old *dataset.Contents) (all []written) {
	for _, checkpoint := range old.Checkpoints {
		for _, file := range checkpoint.Files {
			all = append(all, written{checkpoint.Contract, file.Entity, slices.Collect(maps.Keys(file.Variables))})
		}
	}
	variables := map[string][]string{}
	for _, t := range old.Manifest.Tables {
		for _, c := range t.Columns {
			if c.Variable == c.Name {
				variables[t.Name] = append(variables[t.Name], c.Name)
			}
		}
	}
	for _, part := range old.Manifest.Parts {
		for _, file := range part.Files {
			if _, err := os.Lstat(filepath.Join(old.Dir, file.Path)); old.Checkpoints[part.Name] == nil && err == nil {
				all = append(all, written{part.Contract, file.Entity, variables[file.Entity]})
			}
		}
	}
	return all
}

// refuseToDrop fails if the request lacks entities, variables or areas that are already written.
func (j *Job) refuseToDrop(old *dataset.Contents) error {
	planned := map[string]engine.Table{}
	covers := map[string][]engine.Span{} // in rows of each table's scope
	for _, part := range j.plan.Parts {
		for _, t := range part.Tables {
			rows, err := engine.RowsOf(j.db, part.Areas, t.Entity.Scope())
			if err != nil {
				return err
			}
			planned[t.Entity.Name], covers[t.Entity.Name] = t, engine.Union(append(covers[t.Entity.Name], rows...))
		}
	}
	dropped := map[string]bool{}
	for _, claim := range claims(old) {
		t, ok := planned[claim.entity]
		if !ok {
			dropped["entity "+claim.entity] = true
			continue
		}
		wanted := map[string]bool{}
		for _, v := range t.Variables {
			wanted[v.Name] = true
		}
		for _, name := range claim.variables {
			if !wanted[name] {
				dropped["variable "+claim.entity+"."+name] = true
			}
		}
		for _, codes := range claim.Ranges {
			if covered, err := j.covers(covers[claim.entity], t, claim.Level, codes); err != nil {
				return err
			} else if !covered {
				dropped[fmt.Sprintf("some of the areas of %s %s", claim.Level, dataset.DescribeRange(codes[0], codes[1]))] = true
			}
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	lines := slices.Sorted(maps.Keys(dropped))
	if len(lines) > 20 {
		lines = append(lines[:20], fmt.Sprintf("and %d more", len(lines)-20))
	}
	return fault.List(fault.CheckpointMismatch, "resuming with this request would drop what is already written in "+j.output.Dir, lines,
		"Nothing was changed. Repeat the earlier request or a wider one, choose another folder, or use --overwrite.")
}

// covers reports whether the planned rows of a table's scope include a range of areas.
// Areas that the source no longer has are a change of source, not of the request.
func (j *Job) covers(planned []engine.Span, t engine.Table, levelName string, codes [2]string) (bool, error) {
	level := j.db.Schema().Named(levelName)
	if level == nil || level.IsRecord() || !level.Contains(t.Entity) {
		return true, nil
	}
	var ends []int
	for _, code := range codes {
		row, err := engine.Find(j.db, level, code)
		if err != nil {
			return false, err
		}
		if row >= 0 {
			ends = append(ends, row)
		}
	}
	if len(ends) == 0 {
		return true, nil
	}
	rows, err := engine.Down(j.db, level, engine.Span{Lo: slices.Min(ends), Hi: slices.Max(ends) + 1}, t.Entity.Scope())
	return rows.Len() == 0 || slices.ContainsFunc(planned, func(s engine.Span) bool { return s.Lo <= rows.Lo && rows.Hi <= s.Hi }), err
}

// reuse keeps each part whose contract and files still hold, without asking the engine for it.
func (j *Job) reuse(ctx context.Context, old *dataset.Contents) error {
	reasons := make([]string, len(j.tasks))
	err := parallel.Each(ctx, j.encoders.Size(), len(j.tasks), func(ctx context.Context, i int) (err error) {
		checkpoint := old.Checkpoints[j.tasks[i].Name]
		if reasons[i] = j.whyStale(ctx, i, checkpoint); reasons[i] != "" || checkpoint == nil {
			return ctx.Err()
		}
		if checked, _ := validate.ParseLevel(checkpoint.Validation.Level); checked < j.partLevel() {
			if err = j.certify(ctx, j.plan.Parts[i], checkpoint); fault.KindOf(err) == fault.Validation {
				reasons[i] = "it failed validation"
				return nil
			}
		}
		if j.checkpoints[i] = checkpoint; err == nil {
			// A checkpoint that was only reformatted gets its own bytes back.
			_, err = j.folder.Put(dataset.CheckpointPath(checkpoint.Name), checkpoint)
		}
		return err
	})
	for i, reason := range reasons {
		if reason != "" {
			j.result.Recomputed = append(j.result.Recomputed, Recomputed{j.tasks[i].Name, reason})
		}
	}
	j.result.Reused = len(j.tasks) - len(j.pending())
	return err
}

// whyStale says why a part on disk cannot be kept. It is "" for one that can, and for one never begun.
func (j *Job) whyStale(ctx context.Context, part int, checkpoint *dataset.Checkpoint) string {
	task := &j.tasks[part]
	if checkpoint == nil {
		for _, name := range []string{dataset.PartPath(task.Tables[0].Entity, task.Number), dataset.CheckpointPath(task.Name)} {
			if _, err := os.Lstat(filepath.Join(j.folder.Dir, name)); err == nil {
				return "it is partial or corrupt: its checkpoint is absent or damaged"
			}
		}
		return ""
	}
	// Other variables mean other source files, which is no change of source.
	sameColumns := slices.EqualFunc(checkpoint.Files, task.Tables, func(file dataset.FileRecord, t TaskTable) bool {
		return file.Path == dataset.PartPath(t.Entity, task.Number) && len(file.Variables) == len(t.Variables)
	})
	var changed []string
	for what, differs := range map[string]bool{
		"source": sameColumns && checkpoint.SourceHash != task.SourceHash, "schema": checkpoint.SchemaHash != task.SchemaHash,
		"query": checkpoint.QueryHash != task.QueryHash || !sameColumns, "runtime": checkpoint.RuntimeHash != task.RuntimeHash,
	} {
		if differs {
			changed = append(changed, what+" changed")
		}
	}
	if len(changed) > 0 {
		slices.Sort(changed)
		return strings.Join(changed, ", ")
	}
	for _, file := range checkpoint.Files {
		if hash, err := engine.HashFile(ctx, filepath.Join(j.folder.Dir, file.Path)); err != nil || hash != file.SHA256 {
			return file.Path + " is corrupt or absent"
		}
	}
	return ""
}
