package extract

import (
	"bytes"

	"rxdb/go/internal/engine/keys"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/recordkey"
	"rxdb/go/internal/model/schema"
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
	scopes     column.Vector // each row's code of its identity scope
	numbers    []int64
	keys       recordkey.Column
}

// encodedGroup is a row group, ready to be written.
type encodedGroup struct {
	digest.Digest
	chunks []parquetio.Chunk
	free   func() // the chunks' memory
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
	if err := e.encodeIdentity(group, columns); err != nil {
		return nil, err
	}
	keyColumn := columns.KeyColumn()
	for i, c := range columns.Columns {
		// States are encoded with their variable.
		if i == keyColumn || c.Role == layout.State || c.Role == layout.Key || c.Role == layout.Seq {
			continue
		}
		if err := e.encodeColumn(group, columns, i); err != nil {
			return nil, err
		}
	}
	group.free = e.encoder.HandOver()
	return group, nil
}

// encodeIdentity comes first, because a row's own key weighs it in every other column's sum.
func (e *groupEncoder) encodeIdentity(group *encodedGroup, columns *layout.Layout) error {
	entity := columns.Entity
	switch {
	case entity.IsRoot():
		e.hasher.Weigh(nil, e.batch.Len())
		return nil
	case entity.Area:
		return e.encodeColumn(group, columns, columns.KeyColumn())
	}
	if err := e.batch.Column(layout.Column{Role: layout.Code, Entity: entity.Scope()}, &e.vector); err != nil {
		return err
	}
	e.scopes.CopyFrom(&e.vector)
	for ; entity.IsRecord(); entity = entity.Parent {
		if err := e.encodeKeyAndNumber(group, columns, entity); err != nil {
			return err
		}
	}
	return nil
}

func (e *groupEncoder) encodeKeyAndNumber(group *encodedGroup, columns *layout.Layout, entity *schema.Entity) error {
	key, seq := columns.Find(layout.Key, entity), columns.Find(layout.Seq, entity)
	if err := e.batch.Column(columns.Columns[seq], &e.vector); err != nil {
		return err
	}
	e.numbers = e.vector.Ints(e.numbers)
	e.keys.Reset(e.scopes.Values.Len())
	for row, end := 0, 0; row < len(e.numbers); row = end {
		end = e.scopes.RunEnd(row)
		e.keys.Append(e.scopes.Values.Text(e.scopes.Entry(row)), e.numbers[row:end])
	}
	pattern := parquetio.Irregular
	if entity == columns.Entity {
		pattern = parquetio.Repeating // the rows count up in every scope
		group.Sums[columns.Columns[key].Name] = e.hasher.WeighKeys(&e.keys)
	} else {
		group.Sums[columns.Columns[key].Name] = e.hasher.SumKeys(&e.keys)
	}
	group.Sums[columns.Columns[seq].Name] = e.hasher.SumInts(e.numbers)
	group.chunks[key] = e.encoder.Keys(&e.keys, pattern)
	group.chunks[seq] = e.encoder.Sequence(e.numbers, pattern)
	return nil
}

func (e *groupEncoder) encodeColumn(group *encodedGroup, columns *layout.Layout, i int) error {
	c := columns.Columns[i]
	vector := &e.vector
	if err := e.batch.Column(c, vector); err != nil {
		return err
	}
	if c.Role == layout.Variable || c.Role == layout.Pos {
		vector.Enumerate()
		e.dictionary.Intern(vector, min(parquetio.MaxDictionary, vector.Len()/2+1))
		vector.Narrow()
	}
	var counts []int64
	if c.Entity == columns.Entity && c.Role == layout.Code {
		group.Sums[c.Name] = e.hasher.Weigh(vector, vector.Len())
	} else {
		group.Sums[c.Name], counts = e.hasher.Sum(vector)
	}
	switch c.Role {
	case layout.Code:
		group.chunks[i] = e.encoder.Runs(vector, counts)
		least, greatest := extremeCodes(vector.Values, counts)
		group.bounds[c.Entity.Name] = [2]string{string(least), string(greatest)}
	default:
		values, states := e.encoder.Values(vector, counts, c.Nullable())
		group.chunks[i] = values
		if c.Nullable() {
			group.chunks[columns.FindVariable(layout.State, c.Variable)] = states
		}
	}
	return nil
}

// extremeCodes finds the least and the greatest of the codes that a row has. With nil counts, all are in use.
func extremeCodes(codes *column.Values, counts []int64) (least, greatest []byte) {
	for entry := range codes.Len() {
		if counts != nil && counts[entry] == 0 {
			continue
		}
		code := codes.Text(entry)
		if least == nil || bytes.Compare(code, least) < 0 {
			least = code
		}
		if bytes.Compare(code, greatest) > 0 {
			greatest = code
		}
	}
	return least, greatest
}
