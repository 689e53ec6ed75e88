package worker

import (
	"context"
	"io"
	"reflect"
	"slices"
	"strings"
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
	log     io.Writer
	// greeting is what every worker must find. It is nil until the first has started.
	greeting *Greeting

	mutex       sync.Mutex
	size, extra int
	alone       bool
	busy        int
	freed       chan struct{} // closed and replaced whenever a place opens
	idle        []*process
	closed      bool
	warnings    []string
}

// NewPool starts no worker yet. timeout limits each program. log, if not nil, is told of each.
func NewPool(setup Setup, timeout time.Duration, log io.Writer) *Pool {
	return &Pool{setup: setup, timeout: timeout, log: log, size: DefaultSize(), freed: make(chan struct{})}
}

// Greet starts the first worker, and returns what it found. It or Expect comes before any program.
func (pool *Pool) Greet(ctx context.Context) (*Greeting, error) {
	first, greeting, err := pool.launch(ctx)
	if err != nil {
		return nil, err
	}
	pool.idle = []*process{first}
	pool.greeting = greeting
	return greeting, nil
}

// Expect takes the greeting that an earlier pool got.
func (pool *Pool) Expect(greeting *Greeting) { pool.greeting = greeting }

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

// Widen makes room for so many more programs, until narrow is called.
func (pool *Pool) Widen(places int) (narrow func()) {
	add := func(places int) {
		pool.mutex.Lock()
		defer pool.mutex.Unlock()
		pool.extra += places
		pool.wakeWaiters()
	}
	add(places)
	return func() { add(-places) }
}

// Run passes each output of a program to use, in order.
func (pool *Pool) Run(ctx context.Context, program Program, use func(output int, cells *freq.Cells) error) error {
	p, err := pool.acquire(ctx, program.Alone)
	if err != nil {
		return err
	}
	defer func() { pool.release(p) }()
	if p != nil && !p.suits(program) {
		p.stop()
		p = nil
	}
	if p == nil {
		if p, err = pool.launchAnother(ctx); err != nil {
			return err
		}
	}
	err = pool.runOn(ctx, p, program, use)
	if fault.KindOf(err) == fault.Engine {
		p.stop() // an exception may have left anything behind
	}
	return err
}

// launchAnother starts a worker after the first.
func (pool *Pool) launchAnother(ctx context.Context) (*process, error) {
	p, greeting, err := pool.launch(ctx)
	switch {
	case fault.KindOf(err) == fault.DatabaseOpen:
		return nil, fault.New(fault.DatabaseOpen, "%w; %w", err, ErrLocked)
	case err != nil:
		return nil, err
	case !reflect.DeepEqual(greeting, pool.greeting):
		p.stop()
		const format = "this RedEngine (%s) is not the one that opened the database, " +
			"or finds other entities in it; install the same on every machine, and open it again"
		return nil, fault.New(fault.IncompatibleRuntime, format, greeting.Version)
	}
	return p, nil
}

func (pool *Pool) runOn(
	ctx context.Context, p *process, program Program, use func(output int, cells *freq.Cells) error,
) error {
	logged := entry{program: program, began: time.Now(), earlier: p.programs}
	p.programs++
	p.selected = p.selected || program.Selects
	output := -1
	var objection error
	end, err := p.exchange(ctx, pool.timeout, program, func(r *reply) error {
		output++
		logged.note(r.Outline)
		objection = use(output, r.Cells)
		return objection
	})
	switch {
	case objection != nil: // its message has counts
		logged.note("rxdb's check of that output failed: " + fault.KindOf(objection))
	case err != nil:
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		logged.note(firstLine)
	}
	pool.record(end, &logged)
	return err
}

// places is how many programs may run now.
func (pool *Pool) places() int {
	if pool.alone {
		return 1
	}
	return pool.size + pool.extra
}

// acquire waits for a place, and returns an idle worker or nil.
func (pool *Pool) acquire(ctx context.Context, alone bool) (*process, error) {
	pool.mutex.Lock()
	pool.alone = pool.alone || alone
	for pool.busy >= pool.places() {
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
	if pool.alone {
		pool.stopIdle()
	}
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
	pool.wakeWaiters()
}

func (pool *Pool) wakeWaiters() {
	close(pool.freed)
	pool.freed = make(chan struct{})
}

// record keeps a program's warnings and logs it. end is nil if the worker did not finish.
func (pool *Pool) record(end *reply, logged *entry) {
	const limit = 20
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	if end != nil {
		for _, warning := range end.Warnings {
			logged.note(warning)
			if len(pool.warnings) < limit && !slices.Contains(pool.warnings, warning) {
				pool.warnings = append(pool.warnings, warning)
			}
		}
	}
	if pool.log != nil {
		logged.writeTo(pool.log)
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
	pool.stopIdle()
	pool.closed = true
}

func (pool *Pool) stopIdle() {
	for _, p := range pool.idle {
		p.stop()
	}
	pool.idle = nil
}
