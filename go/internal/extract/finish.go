package extract

import (
	"context"
	"fmt"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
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
	for _, err := range []error{report.Err(), engine.Unchanged(j.db), ctx.Err()} {
		if err != nil {
			return nil, err
		}
	}
	if err := j.folder.Seal(success, j.tableNames()); err != nil {
		return nil, err
	}
	if j.folder == j.output {
		err = j.output.DiscardStaging() // of an overwrite that was given up
	} else {
		err = j.output.Promote()
	}
	result := j.result
	result.Output, result.Fingerprint, result.ValidationLevel, result.Parts = j.output.Dir, manifest.Fingerprint, j.level.String(), len(j.tasks)
	result.Warnings = append([]string{}, result.Warnings...)
	result.Rows = map[string]int64{}
	for _, t := range manifest.Tables {
		result.Rows[t.Name] = t.Rows
	}
	return &result, err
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
			return fault.New(fault.CheckpointMismatch, "no worker finished part %s in %s; run again with `resume=True`. %s", j.tasks[i].Name, j.folder.Dir, reason)
		}
		j.checkpoints[i] = checkpoint
		return nil
	})
}

func (j *Job) writeDocuments() (m *dataset.Manifest, success dataset.Success, err error) {
	m = j.draftManifest()
	m.Fingerprint = dataset.Fingerprint(j.checkpoints)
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
	if m.CodebookSHA256, err = j.folder.Put(dataset.CodebookFile, book); err != nil {
		return nil, success, err
	}
	success.ManifestSHA256, err = j.folder.Put(dataset.ManifestFile, m)
	return m, success, err
}

// sumUp gives a codebook's entity what its parts found, and counts its variables' values that are out of range.
func (j *Job) sumUp(e *schema.Entity, outOfRange map[*schema.Variable]int64) {
	e.Rows = new(int64)
	for _, checkpoint := range j.checkpoints {
		for _, file := range checkpoint.Files {
			if file.Entity != e.Name {
				continue
			}
			*e.Rows += file.Rows
			for _, v := range e.Variables {
				found := file.Variables[v.Name]
				outOfRange[v] += found.OutOfRange
				v.Learn(found.Coding)
			}
		}
	}
}

func warnOfRanges(variables []*schema.Variable, outOfRange map[*schema.Variable]int64) (l notice.List) {
	var warnings, names []string
	for _, v := range variables {
		if outOfRange[v] > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has %d values outside its declared range; they are kept as they are", v.FullName(), outOfRange[v]))
			names = append(names, v.FullName())
		}
	}
	l.Group(warnings, "values outside the declared range are kept as they are, in "+notice.Some(names)+". The manifest counts them")
	return l
}

// codebook copies the part of a schema that tables hold, without row counts.
func codebook(s *schema.Schema, tables []engine.Projection) *schema.Schema {
	book, copies := &schema.Schema{Name: s.Name}, map[*schema.Entity]*schema.Entity{}
	if !tables[0].Entity.IsRoot() {
		tables = append([]engine.Projection{{Entity: s.Root()}}, tables...)
	}
	for _, t := range tables {
		e := *t.Entity
		e.Parent, e.Children, e.Rows, e.Variables = copies[e.Parent], nil, nil, []*schema.Variable{}
		if e.Parent != nil {
			e.Parent.Children = append(e.Parent.Children, &e)
		}
		for _, v := range t.Variables {
			own := *v
			own.Entity, e.Variables = &e, append(e.Variables, &own)
		}
		book.Entities, copies[t.Entity] = append(book.Entities, &e), &e
	}
	return book
}
