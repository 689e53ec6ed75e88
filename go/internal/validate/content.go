package validate

import (
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/recordkey"
)

// content is what a reader found in the values of some rows of a file.
type content struct {
	digest.Digest
	counters map[string]*digest.Counter
	// withOrder asks for orders, by variable. start is the place of the first row in the file.
	withOrder bool
	start     int
	orders    map[string]digest.Sum
}

func newContent() *content {
	return &content{
		Digest:   digest.Digest{Sums: map[string]digest.Sum{}},
		counters: map[string]*digest.Counter{},
		orders:   map[string]digest.Sum{},
	}
}

func (c *content) counter(variable string) *digest.Counter {
	if c.counters[variable] == nil {
		c.counters[variable] = &digest.Counter{}
	}
	return c.counters[variable]
}

func (c *content) merge(other *content) {
	c.Add(other.Digest)
	for name, counter := range other.counters {
		c.counter(name).Merge(counter)
	}
	for name, order := range other.orders {
		c.orders[name] += order
	}
}

// foundColumn is a column in one of three forms, or in none if it must be passed over.
type foundColumn struct {
	vector  *column.Vector
	numbers []int64
	keys    *recordkey.Column // where the stored keys proved to be these
}

func (f foundColumn) weigh(hasher *digest.Hasher, rows int) digest.Sum {
	if f.keys != nil {
		return hasher.WeighKeys(f.keys)
	}
	return hasher.Weigh(f.vector, rows)
}

type columnReader func(col int) (foundColumn, error)

// addBatch digests the next rows.
func (c *content) addBatch(hasher *digest.Hasher, tableLayout *layout.Layout, rows int, read columnReader) error {
	keyColumn := tableLayout.KeyColumn()
	if keyColumn < 0 {
		hasher.Weigh(nil, rows)
	} else {
		keys, err := read(keyColumn)
		if err != nil {
			return err
		}
		c.Sums[tableLayout.Columns[keyColumn].Name] += keys.weigh(hasher, rows)
	}
	for i, col := range tableLayout.Columns {
		if col.Role == layout.State || i == keyColumn {
			continue
		}
		found, err := read(i)
		switch {
		case err != nil:
			return err
		case found.keys != nil:
			c.Sums[col.Name] += hasher.SumKeys(found.keys)
		case found.numbers != nil:
			c.Sums[col.Name] += hasher.SumInts(found.numbers)
		case found.vector != nil:
			c.addColumn(hasher, col, found.vector)
		}
	}
	c.Rows += int64(rows)
	return nil
}

func (c *content) addColumn(hasher *digest.Hasher, col layout.Column, vector *column.Vector) {
	sum, counts := hasher.Sum(vector)
	c.Sums[col.Name] += sum
	if col.Role != layout.Variable {
		return
	}
	c.counter(col.Name).Add(vector.Values, hasher.EntryHashes(), counts)
	if c.withOrder {
		c.orders[col.Name] += hasher.Order(vector, c.start+int(c.Rows))
	}
}
