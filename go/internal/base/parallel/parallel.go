// Package parallel runs work on several goroutines, with panics recovered.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rxdb/go/internal/base/fault"
)

// Cores is the default number of workers.
func Cores() int { return runtime.GOMAXPROCS(0) }

// Each calls work for 0..n-1, starting them in order, and stops at the first error.
func Each(ctx context.Context, workers, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			for i := int(next.Add(1) - 1); i < n && err == nil; i = int(next.Add(1) - 1) {
				if err = ctx.Err(); err == nil {
					err = work(ctx, i)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// Ordered produces items 0..n-1 concurrently and consumes them in order.
// At most workers items are held at once.
func Ordered[T any](ctx context.Context, workers, n int, produce func(ctx context.Context, i int) (T, error), consume func(i int, item T) error) error {
	turns := make([]chan struct{}, n+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return Each(ctx, workers, n, func(ctx context.Context, i int) error {
		item, err := produce(ctx, i)
		if err != nil {
			return err
		}
		select {
		case <-turns[i]:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := consume(i, item); err != nil {
			return err
		}
		close(turns[i+1])
		return nil
	})
}

// Start runs work in the background. The returned function waits for its result.
func Start[T any](work func() (T, error)) func() (T, error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer fault.Recover(&err)
		result, err = work()
	}()
	return func() (T, error) {
		<-done
		return result, err
	}
}
