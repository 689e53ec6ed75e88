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
		reasons[i], err = j.reusePart(ctx, i, old.Checkpoints[j.tasks[i].Name])
		return err
	})
	for i, reason := range reasons {
		if reason != "" {
			j.result.Recomputed = append(j.result.Recomputed, Recomputed{Part: j.tasks[i].Name, Reason: reason})
		}
	}
	j.result.Reused = len(j.tasks) - len(j.pending())
	return err
}

// reusePart keeps a part, or says why not.
func (j *Job) reusePart(ctx context.Context, part int, checkpoint *dataset.Checkpoint) (reason string, err error) {
	reason = j.whyStale(ctx, part, checkpoint)
	if reason != "" || checkpoint == nil {
		return reason, ctx.Err()
	}
	if checked, _ := validate.ParseLevel(checkpoint.Validation.Level); checked < j.partLevel() {
		err := j.certify(ctx, j.plan.Parts[part], checkpoint)
		if fault.KindOf(err) == fault.Validation {
			return "it failed validation", nil
		}
		if err != nil {
			return "", err
		}
	}
	j.checkpoints[part] = checkpoint
	// A checkpoint that was only reformatted gets its own bytes back.
	_, err = j.folder.Put(dataset.CheckpointPath(checkpoint.Name), checkpoint)
	return "", err
}

// whyStale says why a part on disk cannot be kept. It is "" for one that can, and for one never begun.
func (j *Job) whyStale(ctx context.Context, part int, checkpoint *dataset.Checkpoint) string {
	task := &j.tasks[part]
	if checkpoint == nil && j.wasBegun(task) {
		return "it is partial or corrupt: its checkpoint is absent or damaged"
	}
	if checkpoint == nil {
		return ""
	}
	if changes := task.changesSince(checkpoint); len(changes) > 0 {
		return strings.Join(changes, ", ")
	}
	for _, file := range checkpoint.Files {
		hash, err := durable.HashFile(ctx, filepath.Join(j.folder.Dir, file.Path))
		if err != nil || hash != file.SHA256 {
			return file.Path + " is corrupt or absent"
		}
	}
	return ""
}

func (j *Job) wasBegun(task *Task) bool {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(j.folder.Dir, name))
		return err == nil
	}
	return exists(dataset.PartPath(task.Tables[0].Entity, task.Number)) || exists(dataset.CheckpointPath(task.Name))
}

// changesSince names the terms of the task's contract that are not the checkpoint's.
func (t *Task) changesSince(checkpoint *dataset.Checkpoint) (changes []string) {
	sameColumns := slices.EqualFunc(checkpoint.Files, t.Tables, func(file dataset.FileRecord, table TaskTable) bool {
		return file.Path == dataset.PartPath(table.Entity, t.Number) && len(file.Variables) == len(table.Variables)
	})
	if checkpoint.QueryHash != t.QueryHash || !sameColumns {
		changes = append(changes, "query changed")
	}
	if checkpoint.RuntimeHash != t.RuntimeHash {
		changes = append(changes, "runtime changed")
	}
	if checkpoint.SchemaHash != t.SchemaHash {
		changes = append(changes, "schema changed")
	}
	// Other variables mean other source files, which is no change of source.
	if sameColumns && checkpoint.SourceHash != t.SourceHash {
		changes = append(changes, "source changed")
	}
	return changes
}
