// Package validate checks a dataset. It trusts nothing that it can recompute, and changes nothing.
//
// checks.go lists what is established. structure.go checks the documents and hashes. file.go has one file scanned
// (scan.go, the keys files, numbers.go, parents.go, links.go, content.go) and compared with the source's second reading
// (recount.go). areas.go checks what spans files. The duckdb and source files repeat the work with other readers.
package validate

import (
	"cmp"
	"context"
	"sync/atomic"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate/totals"
)

// Options say how to validate.
type Options struct {
	Level string `json:"level"`
	// Source, if given, is compared with the dataset record by record.
	Source engine.Database `json:"-"`
	// Totals, if it names a file, is compared with the counts by area.
	Totals totals.Request `json:"-"`
	// Progress is told of the rows done, from several goroutines.
	Progress func(done, total int64) `json:"-"`
}

// Pool is the workers that read files back.
type Pool = parallel.Pool[Scratch]

// run is one validation of a dataset.
type run struct {
	findings
	*dataset.Dataset
	level Level
	// source is the database to compare with, or nil.
	source engine.Database
	pool   *Pool
	// checkpoints is in the order of the parts, with nil for any that is unusable.
	checkpoints []*dataset.Checkpoint
	advance     func(rows int64)
}

// Run validates the dataset at path. Damage is reported in the Report, not as an error.
func Run(ctx context.Context, path string, options Options) (*Report, error) {
	level, err := ParseLevel(options.Level)
	if err != nil {
		return nil, err
	}
	r := &run{level: level, source: options.Source, pool: parallel.NewPool[Scratch](parallel.Cores())}
	if r.source != nil {
		r.level = max(level, Reaggregate) // the source's counts are compared with what that level reads
	}
	r.Dataset, err = dataset.Open(path)
	if fault.KindOf(err) == fault.OutputCorruption {
		r.fail(checkManifests, "%v", err)
		if options.Totals.Path != "" {
			r.fail(checkControls, "not compared: %v", err)
		}
		return r.report(level), nil
	}
	if err != nil {
		return nil, err
	}
	// A file of totals that cannot be used is refused before the long work.
	controls, err := r.checkTotals(ctx, options.Totals)
	if err != nil {
		return nil, err
	}
	r.trackProgress(options)
	r.checkSeal()
	r.checkDocuments()
	if err := r.checkHashes(ctx); err != nil {
		return nil, err
	}
	if err := r.checkContent(ctx, r.level); err != nil {
		return nil, err
	}
	report := r.finalReport(level)
	report.Controls = controls
	return report, nil
}

// Finish validates a dataset that is about to be sealed, and whose parts have each passed Part.
func Finish(ctx context.Context, dir string, level Level, pool *Pool) (_ *Report, err error) {
	r := &run{level: level, pool: pool, advance: func(int64) {}}
	if r.Dataset, err = dataset.Open(dir); err != nil {
		return nil, err
	}
	r.checkDocuments()
	r.creditParts()
	// The checks across parts end on one core, and the hashes keep the others busy.
	hashed := parallel.Start(func() (any, error) { return nil, r.checkHashes(ctx) })
	contentErr := r.checkContent(ctx, Structural)
	if _, err := hashed(); err != nil || contentErr != nil {
		return nil, cmp.Or(err, contentErr)
	}
	return r.finalReport(level), nil
}

// creditParts notes the checks that Part made before each checkpoint was saved.
func (r *run) creditParts() {
	for _, checkpoint := range r.checkpoints {
		if checkpoint == nil {
			continue
		}
		passed, _ := ParseLevel(checkpoint.Validation.Level)
		if passed < min(r.level, Reaggregate) {
			r.fail(checkCheckpoints, "part %s was validated only at level %s", checkpoint.Name, passed)
		}
		for i := range checkpoint.Files {
			r.ran(checksOfRecord(&checkpoint.Files[i], r.level)...)
		}
	}
}

func (r *run) finalReport(level Level) *Report {
	report := r.report(level)
	report.Fingerprint = r.Manifest.Fingerprint
	return report
}

// Part reads one part's files back, and checks them as far as the level goes without the other parts.
func Part(ctx context.Context, files []*dataset.File, checkpoint *dataset.Checkpoint, level Level, pool *Pool) error {
	if level == Structural {
		return nil
	}
	r := &run{level: level, pool: pool, advance: func(int64) {}}
	for i, file := range files {
		if _, err := r.checkFile(ctx, file, &checkpoint.Files[i], level); err != nil {
			return err
		}
	}
	return r.report(level).Err()
}

func (r *run) trackProgress(options Options) {
	var done atomic.Int64
	var total int64
	for _, t := range r.Tables {
		total += int64(t.Rows)
	}
	passes := int64(1)
	if r.level == Full {
		passes++
	}
	if options.Source != nil {
		passes++
	}
	r.advance = func(rows int64) {
		if options.Progress != nil {
			options.Progress(done.Add(rows), passes*total)
		}
	}
}

// checkContent reads the files. depth is the level to which each must be read here.
func (r *run) checkContent(ctx context.Context, depth Level) error {
	if r.level == Structural {
		return nil
	}
	found := scans{}
	err := r.eachFile(ctx, func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error {
		inFile, err := r.checkFile(ctx, file, record, depth)
		r.mu.Lock()
		defer r.mu.Unlock()
		found[file] = inFile
		return err
	})
	if err != nil {
		return err
	}
	r.checkAreas(found)
	if r.level == Full {
		r.ran(checkDuckDBKeys)
		if err := r.checkWithDuckDB(ctx); err != nil {
			return err
		}
	}
	if r.source == nil {
		return nil
	}
	return r.checkAgainstSource(ctx, found)
}

// fileVisitor is given a nil record where the file's part has no usable checkpoint.
type fileVisitor func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error

// eachFile visits the files concurrently.
func (r *run) eachFile(ctx context.Context, visit fileVisitor) error {
	var files []*dataset.File
	var records []*dataset.FileRecord
	for p, part := range r.Parts {
		for i, file := range part {
			var record *dataset.FileRecord
			if r.checkpoints[p] != nil {
				record = &r.checkpoints[p].Files[i]
			}
			files = append(files, file)
			records = append(records, record)
		}
	}
	return parallel.Each(ctx, r.pool.Size(), len(files), func(ctx context.Context, i int) error {
		return visit(ctx, files[i], records[i])
	})
}
