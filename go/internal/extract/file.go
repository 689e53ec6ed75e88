package extract

import (
	"context"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// writeFile writes one table's share of a part. Row groups are encoded in parallel and written in order.
func (w *writer) writeFile(ctx context.Context, records engine.Records, part *plan.Part, t engine.Projection) (record dataset.FileRecord, err error) {
	tableLayout := layout.NewLayout(t.Entity, t.Variables)
	record.Entity, record.Path, record.Bounds = t.Entity.Name, dataset.PartPath(t.Entity.Name, part.Number), dataset.Bounds{}
	batches, err := keys.Batches(records, part.Areas, t.Entity, tableLayout.Columns)
	if err != nil {
		return record, err
	}
	file, err := w.folder.Create(record.Path)
	if err != nil {
		return record, err
	}
	defer file.Discard()
	parquet, err := parquetio.NewWriter(file, tableLayout.Arrow())
	if err != nil {
		return record, err
	}
	written := digest.Digest{Sums: map[string]digest.Sum{}}
	for _, c := range tableLayout.Columns {
		if c.Role != layout.State {
			written.Sums[c.Name] = 0 // a table without rows still has its columns in the fingerprint
		}
	}
	err = parallel.Map(ctx, w.encoders, len(batches), func(e *groupEncoder, i int) (*encodedGroup, error) {
		e.batch.Reset(records, t.Entity, batches[i])
		return e.encode(tableLayout)
	}, func(_ int, group *encodedGroup) error {
		written.Add(group.Digest)
		for entity, bounds := range group.bounds {
			record.Bounds.Include(entity, bounds[0])
			record.Bounds.Include(entity, bounds[1])
		}
		w.advance(group.Rows)
		return w.encoders.Do(ctx, func(*groupEncoder) error { return parquet.WriteGroup(int(group.Rows), group.chunks) })
	})
	if err == nil {
		err = parquet.Close()
	}
	if err == nil {
		err = w.mayCommit()
	}
	if err == nil {
		record.Rows, record.Sums = written.Rows, written.Sums
		record.SHA256, err = file.Commit()
	}
	return record, err
}

// groupEncoder is one worker's buffers. It handles one column at a time, which stays in the CPU's cache.
type groupEncoder struct {
	batch      keys.Batch
	rowKeys    column.Vector
	vector     column.Vector
	dictionary column.Dictionary
	hasher     digest.Hasher
	encoder    parquetio.Encoder
}

type encodedGroup struct {
	digest.Digest
	chunks []parquetio.Chunk
	bounds dataset.Bounds
}

func (e *groupEncoder) encode(tableLayout *layout.Layout) (*encodedGroup, error) {
	group := &encodedGroup{chunks: make([]parquetio.Chunk, len(tableLayout.Columns)), bounds: dataset.Bounds{}}
	group.Rows, group.Sums = int64(e.batch.Len()), map[string]digest.Sum{}
	var rowKeys *column.Vector
	keyColumn := tableLayout.KeyColumn()
	if keyColumn >= 0 {
		rowKeys = &e.rowKeys
		if err := e.batch.Column(tableLayout.Columns[keyColumn], rowKeys); err != nil {
			return nil, err
		}
	}
	keySum := e.hasher.Weigh(rowKeys, e.batch.Len())
	for i, c := range tableLayout.Columns {
		vector, sum := &e.vector, keySum
		var counts []int64
		if c.Role == layout.State {
			continue // encoded with its variable
		} else if i == keyColumn {
			vector = rowKeys
		} else if err := e.batch.Column(c, vector); err != nil {
			return nil, err
		}
		if c.Role == layout.Variable || c.Role == layout.Pos {
			e.dictionary.Intern(vector, min(parquetio.MaxDictionary, vector.Len()/2+1))
		}
		if i != keyColumn {
			sum, counts = e.hasher.Sum(vector)
		}
		switch group.Sums[c.Name] = sum; c.Role {
		case layout.Code:
			group.chunks[i] = e.encoder.Runs(vector, counts)
			for row := 0; row < vector.Len(); row = vector.RunEnd(row) {
				group.bounds.Include(c.Entity.Name, vector.Values.Format(vector.Entry(row)))
			}
		case layout.Key:
			group.chunks[i] = e.encoder.Keys(vector)
		case layout.Seq:
			group.chunks[i] = e.encoder.Sequence(vector)
		default:
			values, states := e.encoder.Values(vector, counts, c.Nullable())
			if group.chunks[i] = values; c.Nullable() {
				group.chunks[tableLayout.FindVariable(layout.State, c.Variable)] = states
			}
		}
	}
	return group, nil
}
