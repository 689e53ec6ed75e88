package extract

import (
	"context"

	"rxdb/go/internal/column"
	"rxdb/go/internal/dataset"
	"rxdb/go/internal/digest"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/parquetio"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/table"
)

// writeFile writes one table's share of a part. Row groups are encoded in parallel and written in order.
func (w *writer) writeFile(ctx context.Context, records engine.Records, part *plan.Part, t engine.Table) (record dataset.FileRecord, err error) {
	layout := table.NewLayout(t.Entity, t.Variables)
	record.Entity, record.Path, record.Bounds = t.Entity.Name, dataset.PartPath(t.Entity.Name, part.Number), dataset.Bounds{}
	batches, err := table.Batches(records, part.Areas, t.Entity, layout.Columns)
	if err != nil {
		return record, err
	}
	file, err := w.folder.Create(record.Path)
	if err != nil {
		return record, err
	}
	defer file.Discard()
	parquet, err := parquetio.NewWriter(file, layout.Arrow())
	if err != nil {
		return record, err
	}
	written := digest.Table{Sums: map[string]digest.Sum{}}
	for _, c := range layout.Columns {
		if c.Role != table.State {
			written.Sums[c.Name] = 0 // a table without rows still has its columns in the fingerprint
		}
	}
	err = parallel.Map(ctx, w.encoders, len(batches), func(e *groupEncoder, i int) (*encodedGroup, error) {
		e.batch.Reset(records, t.Entity, batches[i])
		return e.encode(layout)
	}, func(_ int, group *encodedGroup) error {
		written.Add(group.Table)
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
	batch      table.Batch
	keys       column.Vector
	vector     column.Vector
	dictionary column.Dictionary
	hasher     digest.Hasher
	encoder    parquetio.Encoder
}

type encodedGroup struct {
	digest.Table
	chunks []parquetio.Chunk
	bounds dataset.Bounds
}

func (e *groupEncoder) encode(layout *table.Layout) (*encodedGroup, error) {
	group := &encodedGroup{chunks: make([]parquetio.Chunk, len(layout.Columns)), bounds: dataset.Bounds{}}
	group.Rows, group.Sums = int64(e.batch.Len()), map[string]digest.Sum{}
	var keys *column.Vector
	keyColumn := layout.KeyColumn()
	if keyColumn >= 0 {
		keys = &e.keys
		if err := e.batch.Column(layout.Columns[keyColumn], keys); err != nil {
			return nil, err
		}
	}
	keySum := e.hasher.Weigh(keys, e.batch.Len())
	for i, c := range layout.Columns {
		vector, sum := &e.vector, keySum
		var counts []int64
		if c.Role == table.State {
			continue // encoded with its variable
		} else if i == keyColumn {
			vector = keys
		} else if err := e.batch.Column(c, vector); err != nil {
			return nil, err
		}
		if c.Role == table.Variable || c.Role == table.Pos {
			e.dictionary.Intern(vector, min(parquetio.MaxDictionary, vector.Len()/2+1))
		}
		if i != keyColumn {
			sum, counts = e.hasher.Sum(vector)
		}
		switch group.Sums[c.Name] = sum; c.Role {
		case table.Code:
			group.chunks[i] = e.encoder.Runs(vector, counts)
			for row := 0; row < vector.Len(); row = vector.RunEnd(row) {
				group.bounds.Include(c.Entity.Name, vector.Values.Format(vector.Entry(row)))
			}
		case table.Key:
			group.chunks[i] = e.encoder.Keys(vector)
		case table.Seq:
			group.chunks[i] = e.encoder.Sequence(vector)
		default:
			values, states := e.encoder.Values(vector, counts, c.Nullable())
			if group.chunks[i] = values; c.Nullable() {
				group.chunks[layout.FindVariable(table.State, c.Variable)] = states
			}
		}
	}
	return group, nil
}
