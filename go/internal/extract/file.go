package extract

import (
	"context"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// writeFile writes one table's share of a part. Row groups are encoded in parallel and written in order.
func (w *writer) writeFile(
	ctx context.Context, records engine.Records, part *plan.Part, t engine.Projection,
) (record dataset.FileRecord, err error) {
	columns := layout.NewLayout(t.Entity, t.Variables)
	batches, err := keys.Batches(records, part.Areas, t.Entity, layout.GroupRows(columns.Columns))
	if err != nil {
		return record, err
	}
	record = emptyRecord(columns, part.Number)
	file, err := w.folder.Create(record.Path)
	if err != nil {
		return record, err
	}
	defer file.Discard()
	parquet, err := parquetio.NewWriter(file, columns.Arrow())
	if err != nil {
		return record, err
	}
	encode := func(e *groupEncoder, i int) (*encodedGroup, error) {
		e.batch.Reset(records, t.Entity, batches[i]...)
		return e.encode(columns)
	}
	write := func(_ int, group *encodedGroup) error {
		defer group.free()
		group.addTo(&record)
		w.advance(group.Rows)
		// Writing hashes the bytes, so it takes a worker's turn like any other work.
		return w.encoders.Do(ctx, func(*groupEncoder) error {
			return parquet.WriteGroup(int(group.Rows), group.chunks)
		})
	}
	if err := parallel.Map(ctx, w.encoders, len(batches), encode, write); err != nil {
		return record, err
	}
	if err := parquet.Close(); err != nil {
		return record, err
	}
	if err := w.mayCommit(); err != nil {
		return record, err
	}
	record.SHA256, err = file.Commit()
	return record, err
}

// emptyRecord has a sum for every column, as a table without rows still has its columns in the fingerprint.
func emptyRecord(columns *layout.Layout, partNumber int) dataset.FileRecord {
	name := columns.Entity.Name
	record := dataset.FileRecord{
		FileEntry: dataset.FileEntry{Entity: name, Path: dataset.PartPath(name, partNumber), Bounds: dataset.Bounds{}},
		Sums:      map[string]digest.Sum{},
	}
	for _, c := range columns.Columns {
		if c.Role != layout.State {
			record.Sums[c.Name] = 0
		}
	}
	return record
}
