package extract

import (
	"cmp"
	"slices"

	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
)

// draftManifest marks the folder as ours, and says what is being written.
func (j *Job) draftManifest() *dataset.Manifest {
	m := &dataset.Manifest{
		Format:        dataset.Format,
		FormatVersion: dataset.FormatVersion,
		Request:       j.recordedRequest(),
		Runtime:       dataset.Runtime(j.db.Runtime()),
		Skipped:       []dataset.Skipped{},
		LeftOut:       append([]string{}, j.plan.LeftOut...),
		WholeAreas:    recordedAreas(j.plan.Whole),
		Warnings:      append([]string{}, j.plan.Warnings.All...),
	}
	for _, p := range j.plan.Skipped {
		m.Skipped = append(m.Skipped, dataset.Skipped{Entity: p.Entity, Variable: p.Variable, Reason: p.Reason})
	}
	for _, t := range j.plan.Tables {
		m.Tables = append(m.Tables, dataset.DescribeTable(layout.NewLayout(t.Entity, t.Variables)))
	}
	for _, task := range j.tasks {
		entry := dataset.PartEntry{Contract: task.Contract}
		for _, t := range task.Tables {
			path := dataset.PartPath(t.Entity, task.Number)
			entry.Files = append(entry.Files, dataset.FileEntry{Entity: t.Entity, Path: path})
		}
		m.Parts = append(m.Parts, entry)
	}
	return m
}

// recordedRequest includes what was said of the codes when the database was opened.
func (j *Job) recordedRequest() dataset.Request {
	r := j.request
	reading := j.db.Schema().Reading
	return dataset.Request{
		Entities:        r.Entities,
		Selection:       recordedAreas(r.Selection),
		Partition:       r.Partition,
		Variables:       r.Variables,
		SkipUnavailable: r.SkipUnavailable,
		KeepCodes:       slices.Concat(r.KeepCodes, reading.KeepCodes),
		BatchWidth:      r.BatchWidth,
		PartRows:        r.PartRows,
		AsDeclared:      reading.AsDeclared,
		Missing:         reading.Missing,
	}
}

func recordedAreas(areas []selection.Area) (recorded []dataset.Area) {
	for _, area := range areas {
		recorded = append(recorded, dataset.Area(area))
	}
	return recorded
}

func (j *Job) sourceManifest(files []engine.File) dataset.SourceManifest {
	m := dataset.SourceManifest{
		Path:    cmp.Or(j.request.SourcePath, files[0].Path),
		Runtime: dataset.Runtime(j.db.Runtime()),
		Host:    dataset.Host(version.ThisHost()),
	}
	for _, file := range files {
		m.Files = append(m.Files, dataset.InputFile{Name: file.Name, Size: file.Size, SHA256: file.SHA256})
	}
	return m
}

func recordedFallbacks(db engine.Database) (recorded []dataset.Fallback) {
	for _, taken := range db.Fallbacks() {
		recorded = append(recorded, dataset.Fallback(taken))
	}
	return recorded
}

// allFallbacks lists each that any part was written with, once.
func (j *Job) allFallbacks() (all []dataset.Fallback) {
	for _, checkpoint := range j.checkpoints {
		all = append(all, checkpoint.Fallbacks...)
	}
	slices.SortStableFunc(all, func(a, b dataset.Fallback) int { return cmp.Compare(a.Form, b.Form) })
	return slices.CompactFunc(all, func(a, b dataset.Fallback) bool { return a.Form == b.Form })
}
