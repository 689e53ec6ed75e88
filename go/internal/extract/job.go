// Package extract runs a plan: it writes a dataset part by part, and can take up an interrupted run.
package extract

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
)

// Request is what to extract, where to, and how.
type Request struct {
	plan.Request
	Output          string `json:"output"`
	Workers         int    `json:"workers"`
	Resume          bool   `json:"resume"`
	Overwrite       bool   `json:"overwrite"`
	ValidationLevel string `json:"validation_level"`
	// SourcePath is what the manifest calls a database that was unpacked to be read.
	SourcePath string `json:"-"`
}

// Progress is a step of a run. Done and Total count rows. The stage "warning" carries a message not to be missed.
type Progress struct {
	Stage   string `json:"stage"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	Message string `json:"message"`
}

// Result sums up a finished run.
type Result struct {
	Output          string           `json:"output"`
	Fingerprint     string           `json:"fingerprint"`
	ValidationLevel string           `json:"validation_level"`
	Rows            map[string]int64 `json:"rows"`
	Parts           int              `json:"parts"`
	Reused          int              `json:"reused"`
	Recomputed      []Recomputed     `json:"recomputed"`
	// Warnings are brief. The manifest has each in full.
	Warnings []string `json:"warnings"`
}

// Job is a run that holds its output folder, from Begin until Close.
type Job struct {
	*writer // into the output, or into its staging folder
	request Request
	plan    *plan.Plan
	output  *dataset.Folder
	// tasks and checkpoints are in the order of the plan's parts. A part still to be written has no checkpoint.
	tasks       []Task
	checkpoints []*dataset.Checkpoint
	source      func() ([]engine.File, error) // waits for the hashes
	result      Result
	progress    func(Progress)
	done, total atomic.Int64
	close       func()
}

// Run extracts a dataset in this process. progress may be nil; it is called from several goroutines.
func Run(ctx context.Context, db engine.Database, request Request, progress func(Progress)) (*Result, error) {
	j, err := begin(ctx, db, request, progress)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	pending := j.pending()
	// One part more than there are workers keeps the cores busy while another waits for the disk.
	err = parallel.Each(ctx, j.workers+1, len(pending), func(ctx context.Context, n int) (err error) {
		i := pending[n]
		sourceHash := func() (string, error) { return j.sourceHash(i) }
		j.checkpoints[i], err = j.writePart(ctx, &j.tasks[i], j.plan.Parts[i], sourceHash)
		return err
	})
	if err != nil {
		return nil, err
	}
	return j.Finish(ctx)
}

// Begin plans a run whose Tasks are run elsewhere. The source is hashed here, once.
func Begin(ctx context.Context, db engine.Database, request Request, progress func(Progress)) (*Job, error) {
	j, err := begin(ctx, db, request, progress)
	if err != nil {
		return nil, err
	}
	if err := j.bindSource(); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func begin(ctx context.Context, db engine.Database, request Request, progress func(Progress)) (_ *Job, err error) {
	j := &Job{request: request, progress: progress, result: Result{Recomputed: []Recomputed{}}}
	level, err := validate.ParseLevel(request.ValidationLevel)
	if err != nil {
		return nil, err
	}
	if request.Output == "" {
		return nil, fault.New(fault.Usage, "extract needs an output folder")
	}
	if request.Workers <= 0 {
		request.Workers = db.Workers()
	}
	j.report("planning", "")
	if j.plan, err = plan.New(ctx, db, request.Request); err != nil {
		return nil, err
	}
	if err := j.refuseDeviceNames(); err != nil {
		return nil, err
	}
	output, unlock, err := dataset.Lock(request.Output)
	if err != nil {
		return nil, err
	}
	j.output = output
	j.writer = newWriter(db, output, level, request.Workers, func(rows int64) {
		j.done.Add(rows)
		j.report("extracting", "")
	})
	stopHashing := j.startHashing(ctx)
	j.close = sync.OnceFunc(func() {
		stopHashing()
		unlock()
	})
	j.makeTasks()
	if err := j.prepareFolder(ctx); err != nil {
		j.Close()
		return nil, err
	}
	for _, i := range j.pending() {
		j.total.Add(j.tasks[i].Rows)
	}
	j.warnOfSpace()
	j.report("extracting", "")
	return j, nil
}

// Close lets go of the folder. What was finished stays, for a later resume.
func (j *Job) Close() { j.close() }

// Tasks lists the parts that are still to be written.
func (j *Job) Tasks() []Task {
	tasks := []Task{}
	for _, i := range j.pending() {
		j.tasks[i].Output = j.folder.Dir
		tasks = append(tasks, j.tasks[i])
	}
	return tasks
}

func (j *Job) pending() (parts []int) {
	for i, checkpoint := range j.checkpoints {
		if checkpoint == nil {
			parts = append(parts, i)
		}
	}
	return parts
}

func (j *Job) report(stage, message string) {
	if j.progress != nil {
		j.progress(Progress{Stage: stage, Done: j.done.Load(), Total: j.total.Load(), Message: message})
	}
}

func (j *Job) makeTasks() {
	schemaHash, runtimeHash := identity(j.db)
	j.checkpoints = make([]*dataset.Checkpoint, len(j.plan.Parts))
	for _, part := range j.plan.Parts {
		task := newTask(j.db, part, j.request.BatchWidth)
		task.SchemaHash = schemaHash
		task.RuntimeHash = runtimeHash
		task.ValidationLevel = j.level.String()
		j.tasks = append(j.tasks, task)
	}
}

func (j *Job) warnOfSpace() {
	var needed int64
	for _, i := range j.pending() {
		needed += j.plan.Parts[i].EstimatedBytes()
	}
	if free, err := durable.FreeBytes(j.output.Dir); err == nil && free < uint64(needed) {
		const format = "the disk of %s has %.1f MB free, and this run needs about %.1f MB; " +
			"if it fills, free some space and resume"
		warning := fmt.Sprintf(format, j.output.Dir, float64(free)/1e6, float64(needed)/1e6)
		j.result.Warnings = append(j.result.Warnings, warning)
		j.report("warning", warning)
	}
}
