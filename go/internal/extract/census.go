package extract

import (
	"cmp"
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// refuseAnotherCensus fails if what is written came from another census than the source.
//
// It goes by the data. A dictionary cannot tell: a release may mend its labels, two censuses may share one,
// and its hash in a checkpoint also depends on rxdb's version and options.
func (j *Job) refuseAnotherCensus(ctx context.Context, old *dataset.Contents) error {
	if len(claims(old)) == 0 {
		return nil // nothing can be lost
	}
	records, areas, err := j.compareCounts(ctx, old)
	if err != nil {
		return err
	}
	counts := cmp.Or(records, areas) // censuses of one country have much the same areas
	if counts.compared > 0 && 2*counts.equal >= counts.compared {
		return nil
	}
	// A correction can also change most counts, or an area's code. Only a finished run has listed its source's files.
	var source dataset.SourceManifest
	_, unlisted := dataset.ReadDocument(old.Dir, dataset.SourceFile, &source)
	if counts.compared == 0 && unlisted != nil {
		return nil
	}
	hasRecords := slices.ContainsFunc(old.Tables(), func(name string) bool {
		e := j.db.Schema().Named(name)
		return e == nil || e.IsRecord()
	})
	shared, err := sharesAFile(ctx, j.tellingFiles(hasRecords), source.Files)
	if shared || err != nil {
		return err
	}
	return fault.New(fault.CheckpointMismatch, "%s holds a dataset of another census than %s: their records differ. "+
		"Nothing was changed. Choose another folder, or use `overwrite=True` to replace the dataset",
		j.output.Dir, cmp.Or(j.request.SourcePath, j.db.Files(nil)[0].Path))
}

// tally counts the row counts of earlier parts that were set against the source, and those that still hold.
type tally struct{ compared, equal int }

// partitionsCompared bounds the work for a part of thousands of areas.
const partitionsCompared = 32

// compareCounts tallies the tables of records apart from those of areas.
func (j *Job) compareCounts(ctx context.Context, old *dataset.Contents) (records, areas tally, err error) {
	s := j.db.Schema()
	for _, checkpoint := range old.Checkpoints {
		level, partitions := s.Named(checkpoint.Level), checkpoint.Partitions
		for name, expected := range partitions.Expected {
			e := s.Named(name)
			if e != nil && (e.IsRoot() || !slices.Contains(j.tableNames(), name)) {
				continue // every root has one row, and what is not planned may not be readable
			}
			counted := &records
			if e != nil && e.Area {
				counted = &areas
			}
			for i := range min(partitionsCompared, len(expected), len(partitions.Codes), len(partitions.LastCodes)) {
				rows, err := j.countRows(ctx, e, level, partitions.Codes[i], partitions.LastCodes[i])
				if err != nil {
					return records, areas, err
				}
				if expected[i] == 0 {
					continue
				}
				counted.compared++
				if rows == expected[i] {
					counted.equal++
				}
			}
		}
	}
	return records, areas, nil
}

// countRows counts an entity's rows in a range of areas. It is 0 if the source lacks either.
func (j *Job) countRows(ctx context.Context, e, level *schema.Entity, firstCode, lastCode string) (int64, error) {
	if e == nil || level == nil || level.IsRecord() || !level.Contains(e) {
		return 0, nil
	}
	first, err := engine.Find(j.db, level, firstCode)
	if err != nil {
		return 0, err
	}
	last, err := engine.Find(j.db, level, lastCode)
	if err != nil || first < 0 || last < first {
		return 0, err
	}
	span := column.Span{Lo: first, Hi: last + 1}
	if !e.IsRecord() {
		rows, err := engine.Down(j.db, level, span, e)
		return int64(rows.Len()), err
	}
	counts, err := j.db.Counts(ctx, engine.Areas{Level: level, Spans: []column.Span{span}}, e)
	var rows int64
	for _, count := range counts {
		rows += count
	}
	return rows, err
}

// tellingFiles lists the source's files that another census would not have too. If the dataset has records,
// those are the files of records alone.
func (j *Job) tellingFiles(hasRecords bool) []engine.File {
	all := j.db.Files(nil)
	common := map[string]bool{all[0].Path: true} // the dictionary
	if hasRecords {
		tables := engine.Everything(j.db.Schema())
		areas := slices.DeleteFunc(tables, func(t engine.Projection) bool { return t.Entity.IsRecord() })
		for _, file := range j.db.Files(areas) {
			common[file.Path] = true
		}
	}
	telling := slices.DeleteFunc(slices.Clone(all), func(file engine.File) bool { return common[file.Path] })
	if len(telling) == 0 {
		// RedEngine does not say whose each file is. The larger half stands for the records.
		data := slices.Clone(all[1:])
		slices.SortFunc(data, func(a, b engine.File) int { return cmp.Compare(a.Size, b.Size) })
		return data[len(data)/2:]
	}
	return telling
}

// sharesAFile reports whether any of the files has the content of an earlier one, under whatever name.
func sharesAFile(ctx context.Context, files []engine.File, earlier []dataset.InputFile) (bool, error) {
	sizes, hashes := map[int64]bool{}, map[string]bool{}
	for _, file := range earlier {
		sizes[file.Size] = true
		hashes[file.SHA256] = true
	}
	for _, file := range files {
		if file.Size == 0 || !sizes[file.Size] {
			continue
		}
		if err := file.Hash(ctx); err != nil {
			return false, err
		}
		if hashes[file.SHA256] {
			return true, nil
		}
	}
	return false, nil
}
