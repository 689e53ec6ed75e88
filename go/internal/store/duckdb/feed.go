package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"unsafe"

	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/model/column"
)

// Feed is rows that Go makes, which a query reads as FeedCall of its number.
type Feed struct {
	Columns []FeedColumn
	// Open starts a pass that fills in only the wanted columns. The channel must close once ctx ends.
	Open func(ctx context.Context, wanted []int) <-chan Block
}

// FeedColumn names a column of a Feed. Integers of either width may be given for either type.
type FeedColumn struct {
	Name string
	Type column.Type
}

// Block is some rows of vectors, which are by column and stay unchanged, or the error that ends a pass.
type Block struct {
	Vectors []*column.Vector
	Rows    column.Span
	Err     error
}

// FeedOf gives some blocks that are already made.
func FeedOf(columns []FeedColumn, blocks ...Block) Feed {
	open := func(context.Context, []int) <-chan Block {
		ready := make(chan Block, len(blocks))
		for _, block := range blocks {
			ready <- block
		}
		close(ready)
		return ready
	}
	return Feed{Columns: columns, Open: open}
}

const feedFunction = "rxdb_feed"

// FeedCall is the SQL for the rows of a feed. A database's own feeds come first, and then those of the query.
func FeedCall(number int) string { return fmt.Sprintf("%s(%d)", feedFunction, number) }

// SQLTypes names the column types to DuckDB.
var SQLTypes = map[column.Type]string{
	column.Int32:   "INTEGER",
	column.Int64:   "BIGINT",
	column.Float64: "DOUBLE",
	column.Text:    "VARCHAR",
}

// pass is one reading of a feed by a query.
type pass struct {
	session *session
	feed    Feed
	wanted  []int
	blocks  <-chan Block
	cancel  context.CancelFunc
	current Block
	text    textBuffers
}

func (p *pass) start(wanted []int) {
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(p.session.ctx)
	p.wanted = wanted
	p.blocks = p.feed.Open(ctx, wanted)
}

// stop waits for the feed's maker to finish, as it may hold what the caller is about to close.
func (p *pass) stop() {
	p.cancel()
	for range p.blocks {
	}
}

// fill puts the next rows in a chunk, or none at the end.
func (p *pass) fill(chunk bindings.DataChunk) error {
	for p.current.Rows.Len() == 0 {
		next, more := <-p.blocks
		if !more || next.Err != nil {
			return cmp.Or(next.Err, p.session.ctx.Err())
		}
		p.current = next
	}
	rows := p.current.Rows
	rows.Hi = min(rows.Hi, rows.Lo+int(bindings.VectorSize()))
	p.current.Rows.Lo = rows.Hi
	for i, c := range p.wanted {
		into := bindings.DataChunkGetVector(chunk, bindings.IdxT(i))
		p.fillVector(into, p.feed.Columns[c].Type, p.current.Vectors[c], rows)
	}
	bindings.DataChunkSetSize(chunk, bindings.IdxT(rows.Len()))
	return nil
}

func (p *pass) fillVector(into bindings.Vector, t column.Type, from *column.Vector, rows column.Span) {
	switch t {
	case column.Int32:
		fillNumbers[int32](into, from, from.Values.Ints, rows)
	case column.Int64:
		fillNumbers[int64](into, from, from.Values.Ints, rows)
	case column.Float64:
		fillNumbers[float64](into, from, from.Values.Reals, rows)
	default:
		p.text.fill(into, from, rows)
	}
	if len(from.Values.States) == 0 {
		return
	}
	bindings.VectorEnsureValidityWritable(into)
	valid := unsafe.Slice((*uint64)(bindings.VectorGetValidity(into)), (rows.Len()+63)/64)
	for i := range rows.Len() {
		if from.Values.State(from.Entry(rows.Lo+i)) != column.Valid {
			valid[i/64] &^= 1 << (i % 64)
		}
	}
}

func fillNumbers[Out int32 | int64 | float64, In int64 | float64](
	into bindings.Vector, from *column.Vector, entries []In, rows column.Span,
) {
	out := unsafe.Slice((*Out)(bindings.VectorGetData(into)), rows.Len())
	switch from.Shape {
	case column.Small:
		for i, entry := range from.Small[rows.Lo:rows.Hi] {
			out[i] = Out(entries[entry])
		}
	case column.Indexed:
		for i, entry := range from.Index[rows.Lo:rows.Hi] {
			out[i] = Out(entries[entry])
		}
	default:
		for i, value := range entries[rows.Lo:rows.Hi] {
			out[i] = Out(value)
		}
	}
}
