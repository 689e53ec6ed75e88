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
			for {
				i := int(next.Add(1) - 1)
				if i >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(ctx, i); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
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
