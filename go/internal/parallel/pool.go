package parallel

import "context"

// Pool bounds the CPU-heavy work of nested loops, and lends each piece of work a reusable S.
type Pool[S any] struct {
	idle chan *S
}

// NewPool makes a pool of the given size.
func NewPool[S any](workers int) *Pool[S] {
	pool := &Pool[S]{idle: make(chan *S, workers)}
	for range workers {
		pool.idle <- new(S)
	}
	return pool
}

// Size is the number of workers.
func (p *Pool[S]) Size() int { return cap(p.idle) }

// Do waits for a free worker. work must not call Do.
func (p *Pool[S]) Do(ctx context.Context, work func(scratch *S) error) error {
	select {
	case scratch := <-p.idle:
		defer func() { p.idle <- scratch }()
		return work(scratch)
	case <-ctx.Done():
		return ctx.Err()
	}
}
