package result

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"rxdb/go/internal/base/fault"
)

// reader serves a table to a foreign consumer. The table is read on a goroutine of its own,
// because consumers call from any thread, and a panic on theirs would end the process.
type reader struct {
	table   *Table
	ctx     context.Context
	cancel  context.CancelFunc
	explain func(error) error
	done    func()

	references atomic.Int64
	batches    chan arrow.RecordBatch // nil until the first Next
	wanted     chan struct{}          // closed at the second Next
	want       func()
	current    arrow.RecordBatch
	failure    error // written before batches closes
	ended      bool
}

// Reader returns a reader that does no work until its first Next.
// Its error passes through explain, and done is called when it is released.
func (t *Table) Reader(ctx context.Context, explain func(error) error, done func()) array.RecordReader {
	r := &reader{table: t, explain: explain, done: done}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.wanted = make(chan struct{})
	r.want = sync.OnceFunc(func() { close(r.wanted) })
	r.references.Store(1)
	return r
}

func (r *reader) produce() {
	defer close(r.batches)
	defer fault.Recover(&r.failure)
	for batch, err := range r.table.Batches(r.ctx) {
		if err != nil {
			r.failure = err
			return
		}
		batch.Retain()
		r.batches <- batch
		<-r.wanted // many consumers only look at the first batch
	}
}

func (r *reader) Next() bool {
	if r.batches == nil {
		r.batches = make(chan arrow.RecordBatch)
		go r.produce()
	} else {
		r.want()
	}
	if r.current != nil {
		r.current.Release()
	}
	r.current = <-r.batches
	r.ended = r.current == nil
	return !r.ended
}

func (r *reader) Err() error {
	if !r.ended || r.failure == nil {
		return nil
	}
	return r.explain(r.failure)
}

func (r *reader) Release() {
	if r.references.Add(-1) > 0 {
		return
	}
	r.cancel()
	// Reading to the end waits for the goroutine, and frees what it had made.
	for running := r.batches != nil; running; {
		running = r.Next()
	}
	r.done()
}

func (r *reader) Retain()                        { r.references.Add(1) }
func (r *reader) Schema() *arrow.Schema          { return r.table.Schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
