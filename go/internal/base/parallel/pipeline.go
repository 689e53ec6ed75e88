package parallel

import (
	"context"
	"iter"

	"rxdb/go/internal/base/fault"
)

// Task makes one result. With an error, its result must need no freeing.
type Task[T any] func(ctx context.Context) (T, error)

// Pipeline runs tasks concurrently, and gives their results in the order in which they were added.
// One goroutine at a time may use it. Stream drives one, for callers that need not pull results one by one.
type Pipeline[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	limit   int
	discard func(T)
	pending []func() (T, error) // oldest first
}

// NewPipeline makes a pipeline that is full with limit tasks. It must be closed.
// discard, if not nil, frees each result that is never taken.
func NewPipeline[T any](ctx context.Context, limit int, discard func(T)) *Pipeline[T] {
	p := &Pipeline[T]{limit: max(limit, 1), discard: discard}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// Full reports whether a result should be taken before another task is added.
func (p *Pipeline[T]) Full() bool { return len(p.pending) >= p.limit }

// Empty reports whether every result has been taken.
func (p *Pipeline[T]) Empty() bool { return len(p.pending) == 0 }

// Add starts a task. It runs even if the pipeline is cancelled, so it may own something that it must free.
func (p *Pipeline[T]) Add(task Task[T]) {
	wait := Start(func() (T, error) { return task(p.ctx) })
	p.pending = append(p.pending, wait)
}

// Take waits for the oldest task. The pipeline must not be empty.
func (p *Pipeline[T]) Take() (T, error) {
	wait := p.pending[0]
	p.pending[0] = nil // or the list's memory would keep the result alive
	p.pending = p.pending[1:]
	return wait()
}

// Close cancels the tasks that are left, waits for them and discards their results.
func (p *Pipeline[T]) Close() {
	p.cancel()
	for !p.Empty() {
		result, err := p.Take()
		if err == nil && p.discard != nil {
			p.discard(result)
		}
	}
}

// Stream runs any number of tasks concurrently, and consumes their results in order.
// At most limit are in flight, counting the one being consumed. It stops at the first error, and leaves none running.
// tasks and consume run on the caller's goroutine. discard is as in NewPipeline.
func Stream[T any](
	ctx context.Context, limit int, tasks iter.Seq2[Task[T], error], consume func(T) error, discard func(T),
) error {
	p := NewPipeline(ctx, limit, discard)
	defer p.Close()
	consumeOldest := func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := p.Take()
		if err != nil {
			return err
		}
		return consume(result)
	}
	for task, err := range tasks {
		if err != nil {
			return err
		}
		p.Add(task)
		if !p.Full() {
			continue
		}
		if err := consumeOldest(); err != nil {
			return err
		}
	}
	for !p.Empty() {
		if err := consumeOldest(); err != nil {
			return err
		}
	}
	return nil
}

// Numbered is a task for each of 0..n-1, which does nothing once it is cancelled.
func Numbered[T any](n int, produce func(ctx context.Context, i int) (T, error)) iter.Seq2[Task[T], error] {
	return func(yield func(Task[T], error) bool) {
		for i := range n {
			task := func(ctx context.Context) (none T, _ error) {
				if err := ctx.Err(); err != nil {
					return none, err
				}
				return produce(ctx, i)
			}
			if !yield(task, nil) {
				return
			}
		}
	}
}

// Ordered is Stream over items 0..n-1 that need no freeing. A panic in consume becomes an error too.
func Ordered[T any](
	ctx context.Context, workers, n int,
	produce func(ctx context.Context, i int) (T, error),
	consume func(i int, item T) error,
) (err error) {
	defer fault.Recover(&err)
	consumed := 0
	consumeNext := func(item T) error {
		i := consumed
		consumed++
		return consume(i, item)
	}
	return Stream(ctx, workers, Numbered(n, produce), consumeNext, nil)
}
