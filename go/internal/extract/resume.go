package extract

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
)

// Recomputed is a part that an earlier run wrote, and why it could not be kept.
type Recomputed struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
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
		if hash, err := durable.HashFile(ctx, filepath.Join(j.folder.Dir, file.Path)); err != nil || hash != file.SHA256 {
			return file.Path + " is corrupt or absent"
		}
	}
	return ""
}
