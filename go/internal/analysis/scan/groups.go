package scan

import (
	"sync"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// rowGroup is where some batches of a dataset come from.
type rowGroup struct {
	file  *dataset.File
	index int
	rows  column.Span
	// shared says that it makes several batches, as only that of a very wide table does.
	shared bool
}

// decodedGroup holds the columns of a shared row group, so that each is decoded once for all of its batches.
type decodedGroup struct {
	*rowGroup
	columns []decodedColumn
}

type decodedColumn struct {
	once   sync.Once
	vector column.Vector
	err    error
}

func (g *decodedGroup) read(decoder *parquetio.Decoder, rows column.Span, col int, into *column.Vector) error {
	c := &g.columns[col]
	c.once.Do(func() {
		c.err = g.file.ReadGroup(decoder, g.index, col, true, into)
		if c.err == nil {
			c.vector.CopyFrom(into) // without the decoder's spare room
		}
	})
	if c.err == nil {
		into.Slice(&c.vector, column.Span{Lo: rows.Lo - g.rows.Lo, Hi: rows.Hi - g.rows.Lo})
	}
	return c.err
}

// latestGroup keeps one shared row group. Batches start in about their order, so an earlier one is not asked for again.
type latestGroup struct {
	mutex   sync.Mutex
	batch   int
	decoded *decodedGroup
}

// of returns nil for a batch that is to read its file itself.
func (l *latestGroup) of(batch int, group *rowGroup) *decodedGroup {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch {
	case l.decoded != nil && l.decoded.rowGroup == group:
	case !group.shared || batch < l.batch:
		return nil
	default:
		l.batch = batch
		l.decoded = &decodedGroup{rowGroup: group, columns: make([]decodedColumn, len(group.file.Columns))}
	}
	return l.decoded
}
