package parallel

import "context"

// Pool bounds the CPU-heavy work of nested loops, and lends each piece of work a reusable S.
type Pool[S any] struct {
	idle    chan int
	scratch []S
}

// NewPool makes a pool of the given size.
func NewPool[S any](workers int) *Pool[S] {
	pool := &Pool[S]{idle: make(chan int, workers), scratch: make([]S, workers)}
	for worker := range workers {
		pool.idle <- worker
	}
	return pool
}

// Share returns a pool of the same workers, for work that needs another kind of scratch.
func Share[T, S any](p *Pool[S]) *Pool[T] {
	return &Pool[T]{idle: p.idle, scratch: make([]T, p.Size())}
}

// Size is the number of workers.
func (p *Pool[S]) Size() int { return cap(p.idle) }

// Clear lets go of the scratch. No work that uses it may be running.
func (p *Pool[S]) Clear() { clear(p.scratch) }

// Do waits for a free worker. work must not call Do.
func (p *Pool[S]) Do(ctx context.Context, work func(scratch *S) error) error {
	select {
	case worker := <-p.idle:
		defer func() { p.idle <- worker }()
		return work(&p.scratch[worker])
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Pooled makes produce wait for one of the pool's workers.
func Pooled[S, T any](p *Pool[S], produce func(scratch *S, i int) (T, error)) func(context.Context, int) (T, error) {
	return func(ctx context.Context, i int) (item T, err error) {
		err = p.Do(ctx, func(scratch *S) (err error) {
			item, err = produce(scratch, i)
			return err
		})
		return item, err
	}
}

// Map is Ordered, with the producing done by the pool's workers.
// One item more than there are workers is in flight, so that a worker who finishes out of turn has work.
func Map[S, T any](
	ctx context.Context, p *Pool[S], n int,
	produce func(scratch *S, i int) (T, error),
	consume func(i int, item T) error,
) error {
	return Ordered(ctx, p.Size()+1, n, Pooled(p, produce), consume)
}
