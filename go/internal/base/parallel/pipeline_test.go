package parallel

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errFailed = errors.New("failed")

// endless is a task for each of 0, 1, 2 and so on, and counts those handed out.
func endless(added *int, work func(ctx context.Context, i int) error) func(func(Task[int], error) bool) {
	return func(yield func(Task[int], error) bool) {
		for i := 0; ; i++ {
			*added++
			task := func(ctx context.Context) (int, error) { return i, work(ctx, i) }
			if !yield(task, nil) {
				return
			}
		}
	}
}

func recordIn(list *[]int) func(int) error {
	return func(i int) error {
		*list = append(*list, i)
		return nil
	}
}

func expect(t *testing.T, what string, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s %v, not %v", what, got, want)
	}
}

func TestResultsComeInOrderThoughLaterTasksFinishFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finished := make(chan int, 4)
		produce := func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(4 - i))
			finished <- i
			return 10 * i, nil
		}
		var consumed []int
		consume := func(i, item int) error {
			consumed = append(consumed, i, item)
			return nil
		}
		if err := Ordered(t.Context(), 4, 4, produce, consume); err != nil {
			t.Fatal(err)
		}
		expect(t, "finished", []int{<-finished, <-finished, <-finished, <-finished}, 3, 2, 1, 0)
		expect(t, "consumed", consumed, 0, 0, 1, 10, 2, 20, 3, 30)
	})
}

func TestWorkInFlightFillsTheLimitAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int64
		tasks := Numbered(6, func(_ context.Context, i int) (int, error) {
			started.Add(1)
			return i, nil
		})
		var inFlight []int
		consume := func(i int) error {
			synctest.Wait()
			inFlight = append(inFlight, int(started.Load())-i)
			return nil
		}
		if err := Stream(t.Context(), 3, tasks, consume, nil); err != nil {
			t.Fatal(err)
		}
		expect(t, "in flight", inFlight, 3, 3, 3, 3, 2, 1)
	})
}

func TestTheFirstErrorInOrderWinsAndLaterResultsAreDiscarded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		added := 0
		tasks := endless(&added, func(ctx context.Context, i int) error {
			switch i {
			case 2:
				time.Sleep(time.Second)
				return errFailed
			case 3:
				return errors.New("sooner, but later in order")
			case 4:
				<-ctx.Done() // still running when the stream ends
			}
			return nil
		})
		var consumed, discarded []int
		discard := func(i int) { discarded = append(discarded, i) }
		err := Stream(t.Context(), 4, tasks, recordIn(&consumed), discard)
		if !errors.Is(err, errFailed) || added != 6 {
			t.Errorf("%v after %d tasks", err, added)
		}
		expect(t, "consumed", consumed, 0, 1)
		expect(t, "discarded", discarded, 4, 5)
	})
}

func TestTheSourceOrTheConsumerCanFailTheStream(t *testing.T) {
	seven := func(context.Context) (int, error) { return 7, nil }
	twoThenAnError := func(yield func(Task[int], error) bool) {
		for range 2 {
			if !yield(seven, nil) {
				return
			}
		}
		yield(nil, errFailed)
	}
	var discarded []int
	discard := func(i int) { discarded = append(discarded, i) }
	errRefused := errors.New("refused")
	refuse := func(int) error { return errRefused }
	if err := Stream(t.Context(), 3, twoThenAnError, refuse, discard); !errors.Is(err, errFailed) {
		t.Errorf("the source's error became %v", err)
	}
	expect(t, "discarded", discarded, 7, 7)

	discarded = nil
	if err := Stream(t.Context(), 2, twoThenAnError, refuse, discard); !errors.Is(err, errRefused) {
		t.Errorf("the consumer's error became %v", err)
	}
	expect(t, "discarded", discarded, 7)
}

func TestCancellingStopsTasksThatDoNotLookForIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	added := 0
	var ran atomic.Int64
	tasks := endless(&added, func(context.Context, int) error {
		ran.Add(1)
		return nil
	})
	var consumed []int
	consume := func(i int) error {
		consumed = append(consumed, i)
		cancel()
		return nil
	}
	err := Stream(ctx, 3, tasks, consume, nil)
	if !errors.Is(err, context.Canceled) || int(ran.Load()) != added {
		t.Errorf("%v, with %d of %d tasks run", err, ran.Load(), added)
	}
	expect(t, "consumed", consumed, 0)
}

func TestPanicsBecomeErrors(t *testing.T) {
	pool := NewPool[int](1)
	produce := func(*int, int) (int, error) { return 0, nil }
	consume := func(int, int) error { return nil }
	// The pool is used again after a panic, which would hang if that had cost it its worker.
	outcomes := map[string]error{
		"produce": Map(t.Context(), pool, 3, func(*int, int) (int, error) { panic("produce") }, consume),
		"consume": Map(t.Context(), pool, 3, produce, func(int, int) error { panic("consume") }),
		"each":    Each(t.Context(), 2, 3, func(context.Context, int) error { panic("each") }),
	}
	for place, err := range outcomes {
		if err == nil || !strings.Contains(err.Error(), "please report it: "+place) {
			t.Errorf("a panic in %s gave %v", place, err)
		}
	}
}
