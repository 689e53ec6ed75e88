package extract

import (
	"cmp"
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate"
)

// writer writes parts into a folder.
type writer struct {
	db      engine.Database
	folder  *dataset.Folder
	level   validate.Level
	workers int
	// encoders and readers are the same workers.
	encoders *parallel.Pool[groupEncoder]
	readers  *validate.Pool
	advance  func(rows int64)
	// mayCommit is asked before a file is put in place.
	mayCommit func() error
	// apart says that the workers are this writer's own, beside those of others on the same database.
	apart bool
}

func newWriter(
	db engine.Database, folder *dataset.Folder, level validate.Level, workers int, advance func(int64),
) *writer {
	encoders := parallel.NewPool[groupEncoder](min(workers, parallel.Cores()))
	return &writer{
		db:        db,
		folder:    folder,
		level:     level,
		workers:   workers,
		encoders:  encoders,
		readers:   parallel.Share[validate.Scratch](encoders),
		advance:   advance,
		mayCommit: func() error { return nil },
	}
}

// dropBuffers makes room for the last checks, whose memory grows with the number of areas.
func (w *writer) dropBuffers() {
	w.encoders.Clear()
}

// writePart fetches, writes and checks a part, and only then saves its checkpoint.
func (w *writer) writePart(
	ctx context.Context, task *Task, part *plan.Part, sourceHash func() (string, error),
) (_ *dataset.Checkpoint, err error) {
	// A source that is being rewritten fails in many ways; name the cause.
	defer func() {
		if err != nil && fault.KindOf(err) != fault.Cancelled {
			if changed := engine.Unchanged(w.db); changed != nil {
				err = changed
			}
		}
	}()
	var records engine.Records
	if len(part.Partitions) > 0 {
		request := engine.Request{
			Areas: part.Areas, Tables: part.Tables, BatchWidth: task.BatchWidth, Workers: w.workers, Apart: w.apart,
		}
		if records, err = w.db.Fetch(ctx, request); err != nil {
			return nil, err
		}
		defer records.Close()
	}
	checkpoint := &dataset.Checkpoint{Contract: task.Contract, Files: make([]dataset.FileRecord, len(part.Tables))}
	if checkpoint.Partitions, err = countPartitions(records, part); err != nil {
		return nil, err
	}
	for i, t := range part.Tables {
		if checkpoint.Files[i], err = w.writeAndRecount(ctx, records, part, t); err != nil {
			return nil, err
		}
	}
	checkpoint.Fallbacks = recordedFallbacks(w.db)
	if checkpoint.SourceHash, err = sourceHash(); err != nil {
		return nil, err
	}
	return checkpoint, w.certify(ctx, part, checkpoint)
}

// writeAndRecount does both at once, so that each uses the cores that the other leaves idle.
func (w *writer) writeAndRecount(
	ctx context.Context, records engine.Records, part *plan.Part, t engine.Projection,
) (dataset.FileRecord, error) {
	countCtx, stopCounting := context.WithCancel(ctx)
	defer stopCounting()
	wait := parallel.Start(func() (counted dataset.FileRecord, err error) {
		err = w.recount(countCtx, records, t, &counted)
		return counted, err
	})
	record, err := w.writeFile(ctx, records, part, t)
	if err != nil {
		stopCounting()
	}
	counted, countErr := wait()
	record.Variables, record.Links = counted.Variables, counted.Links
	return record, cmp.Or(err, countErr)
}

// certify reads a part back and saves its checkpoint.
func (w *writer) certify(ctx context.Context, part *plan.Part, checkpoint *dataset.Checkpoint) error {
	var files []*dataset.File
	for i, t := range part.Tables {
		columns := layout.NewLayout(t.Entity, t.Variables)
		files = append(files, dataset.NewFile(w.folder.Dir, checkpoint.Files[i].FileEntry, columns, files))
	}
	if err := validate.Part(ctx, files, checkpoint, w.level, w.readers); err != nil {
		return err
	}
	if err := engine.Unchanged(w.db); err != nil {
		return err
	}
	checkpoint.Pass(w.partLevel().String())
	_, err := w.folder.Put(dataset.CheckpointPath(checkpoint.Name), checkpoint)
	return err
}

// partLevel is as far as one part can be checked: the full level is about the whole dataset.
func (w *writer) partLevel() validate.Level { return min(w.level, validate.Reaggregate) }

// countPartitions sets the fetched rows against the engine's independent count, at every validation level.
func countPartitions(records engine.Records, part *plan.Part) (dataset.Partitions, error) {
	counted := dataset.Partitions{Expected: map[string][]int64{}, Actual: map[string][]int64{}}
	for _, p := range part.Partitions {
		counted.Codes = append(counted.Codes, p.Code)
		counted.LastCodes = append(counted.LastCodes, p.LastCode)
	}
	for i, t := range part.Tables {
		actual, err := rowsPerPartition(records, part, t.Entity)
		if err != nil {
			return counted, err
		}
		expected := make([]int64, len(part.Partitions))
		for n, p := range part.Partitions {
			expected[n] = p.Rows[i]
			if actual[n] != expected[n] {
				codes := dataset.DescribeRange(p.Code, p.LastCode)
				return counted, fault.New(fault.Validation, "%s %s gave %d rows of %s, but the engine counted %d",
					part.Areas.Level.Name, codes, actual[n], t.Entity.Name, expected[n])
			}
		}
		counted.Expected[t.Entity.Name] = expected
		counted.Actual[t.Entity.Name] = actual
	}
	return counted, nil
}

func rowsPerPartition(records engine.Records, part *plan.Part, e *schema.Entity) ([]int64, error) {
	perArea, err := engine.RowsPerArea(records, part.Areas, e)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, len(part.Partitions))
	for n, p := range part.Partitions {
		for _, inArea := range perArea[:p.Span.Len()] {
			rows[n] += inArea
		}
		perArea = perArea[p.Span.Len():]
	}
	return rows, nil
}

// recount asks the source about a table in its second way. A part without areas has no records to ask.
func (w *writer) recount(
	ctx context.Context, records engine.Records, t engine.Projection, file *dataset.FileRecord,
) error {
	if records != nil {
		return validate.Recount(ctx, records, t, file, w.readers)
	}
	file.Variables = map[string]dataset.VariableRecord{}
	for _, v := range t.Variables {
		file.Variables[v.Name] = dataset.VariableRecord{}
	}
	return nil
}
