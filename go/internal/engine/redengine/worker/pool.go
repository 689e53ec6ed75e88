package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine/redengine/freq"
)

const (
	// growthLimit retires a worker, since the engine may never free a result.
	growthLimit = 512 << 20
	// memoryPerWorker allows for the engine, its leaks up to growthLimit and one large program.
	memoryPerWorker = 2560 << 20
)

// DefaultSize is one worker for each core, as far as memory allows.
func DefaultSize() int { return sizeFor(parallel.Cores(), memory.Available()) }

func sizeFor(cores int, available int64) int {
	return max(1, min(cores, int(available/memoryPerWorker)))
}

// Pool starts workers as they are needed, and replaces those that die or grow.
type Pool struct {
	setup   Setup
	timeout time.Duration

	mutex    sync.Mutex
	size     int
	busy     int
	freed    chan struct{} // closed and replaced whenever a place opens
	idle     []*process
	closed   bool
	warnings []string
}

// Start makes a pool and its first worker. timeout limits each program.
func Start(ctx context.Context, setup Setup, timeout time.Duration) (*Pool, *Greeting, error) {
	pool := &Pool{setup: setup, timeout: timeout, size: DefaultSize(), freed: make(chan struct{})}
	first, greeting, err := pool.launch(ctx)
	if err != nil {
		return nil, nil, err
	}
	pool.idle = []*process{first}
	return pool, greeting, nil
}

func (pool *Pool) launch(ctx context.Context) (*process, *Greeting, error) {
	p, err := startProcess(pool.setup)
	if err != nil {
		return nil, nil, fault.New(fault.Engine, "%w: its worker process cannot be started: %v", ErrNoAnswer, err)
	}
	// A limit meant for programs may be too short for starting an interpreter.
	r, err := p.exchange(ctx, max(pool.timeout, time.Minute), pool.setup, nil)
	if err != nil {
		p.stop()
		return nil, nil, err
	}
	p.baseline = r.Resident
	return p, &r.Greeting, nil
}

// Resize sets how many programs may run at once.
func (pool *Pool) Resize(size int) {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	pool.size = size
}

// Run passes each output of a program to use, once and in order.
// If the engine fails, the program gets one more try in a new process.
func (pool *Pool) Run(ctx context.Context, program Program, use func(output int, cells *freq.Cells) error) error {
	p, err := pool.acquire(ctx)
	if err != nil {
		return err
	}
	defer func() { pool.release(p) }()
	used := 0 // outputs, which a second try must not pass on again
	for attempt := 1; ; attempt++ {
		if p == nil {
			p, err = pool.launchAnother(ctx)
		}
		if p != nil {
			used, err = pool.try(ctx, p, program, used, use)
		}
		if fault.KindOf(err) != fault.Engine {
			return err
		}
		if p != nil {
			p.stop()
			p = nil
		}
		if attempt == 2 || errors.Is(err, errTimedOut) {
			return err
		}
	}
}

// launchAnother starts a worker after the first.
func (pool *Pool) launchAnother(ctx context.Context) (*process, error) {
	p, _, err := pool.launch(ctx)
	if fault.KindOf(err) == fault.DatabaseOpen {
		return nil, fault.New(fault.DatabaseOpen,
			"%w. It did open before: if it is locked against a second process, use `workers=1`", err)
	}
	return p, err
}

// try runs a program once, skipping the outputs that are already used. It returns how many are used now.
func (pool *Pool) try(
	ctx context.Context, p *process, program Program, used int, use func(output int, cells *freq.Cells) error,
) (int, error) {
	output := -1
	end, err := p.exchange(ctx, pool.timeout, program, func(cells *freq.Cells) error {
		output++
		if output < used {
			return nil
		}
		used++
		return use(output, cells)
	})
	pool.noteWarnings(end)
	return used, err
}

// acquire waits for a place, and returns an idle worker or nil.
func (pool *Pool) acquire(ctx context.Context) (*process, error) {
	pool.mutex.Lock()
	for pool.busy >= pool.size {
		freed := pool.freed
		pool.mutex.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		pool.mutex.Lock()
	}
	defer pool.mutex.Unlock()
	if pool.closed {
		return nil, fault.New(fault.Usage, "the database is closed; open it again")
	}
	pool.busy++
	if len(pool.idle) == 0 {
		return nil, nil
	}
	p := pool.idle[len(pool.idle)-1]
	pool.idle = pool.idle[:len(pool.idle)-1]
	return p, nil
}

func (pool *Pool) release(p *process) {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	switch {
	case p == nil:
	case pool.closed || p.dead.Load() || p.resident-p.baseline > growthLimit:
		p.stop()
	default:
		pool.idle = append(pool.idle, p)
	}
	pool.busy--
	close(pool.freed)
	pool.freed = make(chan struct{})
}

func (pool *Pool) noteWarnings(end *reply) {
	const limit = 20
	if end == nil {
		return
	}
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	for _, warning := range end.Warnings {
		if len(pool.warnings) < limit && !slices.Contains(pool.warnings, warning) {
			pool.warnings = append(pool.warnings, warning)
		}
	}
}

// Warnings are the engine's own, so far.
func (pool *Pool) Warnings() []string {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	return slices.Clone(pool.warnings)
}

// Close ends the idle workers now, and each busy one after its program.
func (pool *Pool) Close() {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	for _, p := range pool.idle {
		p.stop()
	}
	pool.idle = nil
	pool.closed = true
}
