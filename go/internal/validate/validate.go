// Package validate checks a dataset. It trusts nothing that it can recompute, and changes nothing.
package validate

import (
	"context"
	"sync/atomic"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/digest"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
)

// Options say how to validate.
type Options struct {
	Level string `json:"level"`
	// Source, if given, is compared with the dataset record by record.
	Source engine.Database `json:"-"`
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
	pool  *Pool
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
	r := &run{level: level, pool: parallel.NewPool[Scratch](parallel.Cores())}
	if r.Dataset, err = dataset.Open(path); fault.KindOf(err) == fault.OutputCorruption {
		r.fail(checkManifests, "%v", err)
		report := r.report(level)
		report.Checks = report.Checks[:1] // nothing else could be checked
		return report, nil
	} else if err != nil {
		return nil, err
	}
	r.trackProgress(options)
	r.checkSeal()
	r.checkDocuments()
	if err := r.checkHashes(ctx); err != nil {
		return nil, err
	}
	return r.checkContent(ctx, level, options.Source)
}

// Finish validates a dataset that is about to be sealed, and whose parts have each passed Part.
func Finish(ctx context.Context, dir string, level Level, pool *Pool) (_ *Report, err error) {
	r := &run{level: level, pool: pool, advance: func(int64) {}}
	if r.Dataset, err = dataset.Open(dir); err != nil {
		return nil, err
	}
	r.checkDocuments()
	return r.checkContent(ctx, Structural, nil)
}

// Part reads one part's files back, and checks them as far as the level goes without the other parts.
func Part(ctx context.Context, files []*dataset.File, checkpoint *dataset.Checkpoint, level Level, pool *Pool) error {
	r := &run{level: level, pool: pool, advance: func(int64) {}}
	for i, file := range files {
		if level == Structural {
			break
		}
		found, err := r.scan(ctx, file, level)
		if err != nil {
			return err
		}
		r.compare(checkFrequencies, checkFingerprint, file, &checkpoint.Files[i], found.content)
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
func (r *run) checkContent(ctx context.Context, depth Level, source engine.Database) (*Report, error) {
	if r.level >= Counts {
		scans := map[*dataset.File]*scanned{}
		err := r.eachFile(ctx, func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error {
			found, err := r.scan(ctx, file, depth)
			if err == nil {
				r.compare(checkFrequencies, checkFingerprint, file, record, found.content)
				r.mu.Lock()
				defer r.mu.Unlock()
				scans[file], found.content = found, nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		r.checkAreas(scans)
	}
	if r.level == Full {
		if err := r.checkWithDuckDB(ctx); err != nil {
			return nil, err
		}
	}
	var extra []check
	if source != nil {
		if err := r.checkAgainst(ctx, source); err != nil {
			return nil, err
		}
		extra = append(extra, checkSource)
	}
	report := r.report(r.level, extra...)
	report.Fingerprint = r.Manifest.Fingerprint
	return report, nil
}

// eachFile visits the files concurrently. record is nil where the part has no usable checkpoint.
func (r *run) eachFile(ctx context.Context, visit func(ctx context.Context, file *dataset.File, record *dataset.FileRecord) error) error {
	var files []*dataset.File
	var records []*dataset.FileRecord
	for p, part := range r.Parts {
		for i, file := range part {
			if files, records = append(files, file), append(records, nil); r.checkpoints[p] != nil {
				records[len(records)-1] = &r.checkpoints[p].Files[i]
			}
		}
	}
	return parallel.Each(ctx, r.pool.Size(), len(files), func(ctx context.Context, i int) error { return visit(ctx, files[i], records[i]) })
}

// content is what a reader found in a file's values.
type content struct {
	digest.Table
	counters map[string]*digest.Counter
}

func newContent() *content {
	return &content{digest.Table{Sums: map[string]digest.Sum{}}, map[string]*digest.Counter{}}
}

func (c *content) counter(variable string) *digest.Counter {
	if c.counters[variable] == nil {
		c.counters[variable] = &digest.Counter{}
	}
	return c.counters[variable]
}

// compare sets what was read from a file against what the source gave when it was written.
func (r *run) compare(frequencies, fingerprint check, file *dataset.File, record *dataset.FileRecord, found *content) {
	if found == nil {
		return
	}
	if record == nil {
		r.fail(frequencies, "%s was not compared: its checkpoint is unusable", file.Path)
		return
	}
	for _, c := range file.Columns {
		if stored, ok := record.Variables[c.Name]; !c.Generated() && c.Variable.Name == c.Name {
			if difference := stored.Frequencies.Differs(found.counter(c.Name).Frequencies()); difference != "" || !ok {
				r.fail(frequencies, "%s, variable %s: %s", file.Path, c.Name, difference)
			}
		}
	}
	if found.Rows != record.Rows {
		r.fail(fingerprint, "%s has %d rows, and %d were written", file.Path, found.Rows, record.Rows)
	} else if columns := found.Differences(record.Digest()); len(columns) > 0 {
		r.fail(fingerprint, "%s: some rows are not as they were extracted, in the columns %v", file.Path, columns)
	}
}
