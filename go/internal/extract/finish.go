package extract

import (
	"cmp"
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
)

// Finish writes the manifests, validates what spans parts, and only then writes _SUCCESS.
func (j *Job) Finish(ctx context.Context) (*Result, error) {
	j.report("validating", "")
	j.dropBuffers()
	if err := j.collectTasks(ctx); err != nil {
		return nil, err
	}
	manifest, success, err := j.writeDocuments()
	if err != nil {
		return nil, err
	}
	report, err := validate.Finish(ctx, j.folder.Dir, j.level, j.readers)
	if err != nil {
		return nil, err
	}
	if success.ValidationSHA256, err = j.folder.Put(dataset.ValidationFile, report); err != nil {
		return nil, err
	}
	if err := cmp.Or(report.Err(), engine.Unchanged(j.db), ctx.Err()); err != nil {
		return nil, err
	}
	if err := j.folder.Seal(success, j.tableNames()); err != nil {
		return nil, err
	}
	if j.folder == j.output {
		err = j.output.DiscardStaging() // of an overwrite that was given up
	} else {
		err = j.output.Promote()
	}
	return j.resultOf(manifest), err
}

func (j *Job) resultOf(manifest *dataset.Manifest) *Result {
	result := j.result
	result.Output = j.output.Dir
	result.Fingerprint = manifest.Fingerprint
	result.ValidationLevel = j.level.String()
	result.Parts = len(j.tasks)
	result.Warnings = append([]string{}, result.Warnings...)
	result.Rows = map[string]int64{}
	for _, t := range manifest.Tables {
		result.Rows[t.Name] = t.Rows
	}
	return &result
}

// collectTasks takes in the parts that other processes wrote, as a resume would.
func (j *Job) collectTasks(ctx context.Context) error {
	pending := j.pending()
	if len(pending) == 0 {
		return nil
	}
	found := j.folder.Contents().Checkpoints
	return parallel.Each(ctx, j.encoders.Size(), len(pending), func(ctx context.Context, n int) error {
		i := pending[n]
		checkpoint := found[j.tasks[i].Name]
		if reason := j.whyStale(ctx, i, checkpoint); checkpoint == nil || reason != "" {
			const format = "no worker finished part %s in %s; run again with `resume=True`. %s"
			return fault.New(fault.CheckpointMismatch, format, j.tasks[i].Name, j.folder.Dir, reason)
		}
		j.checkpoints[i] = checkpoint
		return nil
	})
}

func (j *Job) writeDocuments() (m *dataset.Manifest, success dataset.Success, err error) {
	m = j.draftManifest()
	m.Fingerprint = dataset.Fingerprint(j.checkpoints)
	m.Fallbacks = j.allFallbacks()
	for i, checkpoint := range j.checkpoints {
		m.Parts[i] = checkpoint.Entry(dataset.Hash(dataset.Encode(checkpoint)))
	}
	book := codebook(j.db.Schema(), j.plan.Tables)
	outOfRange := map[*schema.Variable]int64{}
	for i := range m.Tables {
		e := book.Named(m.Tables[i].Name)
		j.sumUp(e, outOfRange)
		m.Tables[i].Rows = *e.Rows
	}
	variables := engine.Variables(engine.Everything(book))
	warnings := schema.WarnOfDecisions(variables)
	warnings.Extend(j.plan.Warnings)
	warnings.Extend(warnOfRanges(variables, outOfRange))
	m.Warnings = append([]string{}, warnings.All...)
	j.result.Warnings = append(j.result.Warnings, warnings.Brief...)
	files, err := j.source()
	if err != nil {
		return nil, success, err
	}
	if m.SourceSHA256, err = j.folder.Put(dataset.SourceFile, j.sourceManifest(files)); err != nil {
		return nil, success, err
	}
	if m.CodebookSHA256, err = j.folder.Put(dataset.CodebookFile, book.Document()); err != nil {
		return nil, success, err
	}
	success.ManifestSHA256, err = j.folder.Put(dataset.ManifestFile, m)
	return m, success, err
}
