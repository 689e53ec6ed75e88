package extract

import (
	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// groupEncoder is one worker's buffers. It handles one column at a time, which stays in the CPU's cache.
type groupEncoder struct {
	batch      keys.Batch
	vector     column.Vector
	dictionary column.Dictionary
	hasher     digest.Hasher
	encoder    parquetio.Encoder
}

// encodedGroup is a row group, ready to be written.
type encodedGroup struct {
	digest.Digest
	chunks []parquetio.Chunk
	bounds dataset.Bounds
}

func (g *encodedGroup) addTo(record *dataset.FileRecord) {
	record.Rows += g.Rows
	for name, sum := range g.Sums {
		record.Sums[name] += sum
	}
	for entity, bounds := range g.bounds {
		record.Bounds.Include(entity, bounds[0])
		record.Bounds.Include(entity, bounds[1])
	}
}

// encode turns the batch into a row group.
func (e *groupEncoder) encode(columns *layout.Layout) (*encodedGroup, error) {
	group := &encodedGroup{
		Digest: digest.Digest{Rows: int64(e.batch.Len()), Sums: map[string]digest.Sum{}},
		chunks: make([]parquetio.Chunk, len(columns.Columns)),
		bounds: dataset.Bounds{},
	}
	// The keys come first, because they weigh the rows in every other column's sum.
	keyColumn := columns.KeyColumn()
	if keyColumn < 0 {
		e.hasher.Weigh(nil, e.batch.Len())
	} else if err := e.encodeColumn(group, columns, keyColumn); err != nil {
		return nil, err
	}
	for i, c := range columns.Columns {
		if i == keyColumn || c.Role == layout.State { // states are encoded with their variable
			continue
		}
		if err := e.encodeColumn(group, columns, i); err != nil {
			return nil, err
		}
	}
	return group, nil
}

func (e *groupEncoder) encodeColumn(group *encodedGroup, columns *layout.Layout, i int) error {
	c := columns.Columns[i]
	vector := &e.vector
	if err := e.batch.Column(c, vector); err != nil {
		return err
	}
	if c.Role == layout.Variable || c.Role == layout.Pos {
		e.dictionary.Intern(vector, min(parquetio.MaxDictionary, vector.Len()/2+1))
	}
	var counts []int64
	if c.Entity == columns.Entity && (c.Role == layout.Key || c.Role == layout.Code) {
		group.Sums[c.Name] = e.hasher.Weigh(vector, vector.Len())
	} else {
		group.Sums[c.Name], counts = e.hasher.Sum(vector)
	}
	switch c.Role {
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
		group.chunks[i] = values
		if c.Nullable() {
			group.chunks[columns.FindVariable(layout.State, c.Variable)] = states
		}
	}
	return nil
}
