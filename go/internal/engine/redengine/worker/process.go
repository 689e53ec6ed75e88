package worker

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rxdb/go/internal/base/fault"
)

// repliesVariable tells a worker which descriptor or handle its replies go to.
const repliesVariable = "RXDB_WORKER_REPLIES"

var command atomic.Pointer[[]string]

// SetCommand names the program that calls Serve.
func SetCommand(argv ...string) { command.Store(&argv) }

// ErrNoAnswer is in the chain of every error that comes from a worker's death, and not from its reply.
var ErrNoAnswer = errors.New("RedEngine did not answer")

// Two ways of not answering.
var (
	ErrCrashed  = fmt.Errorf("%w: it crashed", ErrNoAnswer)
	errTimedOut = fmt.Errorf("%w in time", ErrNoAnswer)
)

// ErrLocked is in the chain of the error for a database that has opened before, and now does not.
var ErrLocked = errors.New("it did open before, so another process may be holding it")

// process is the parent's end of one worker.
type process struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	pipe     *os.File
	printed  firstWords
	stopped  sync.Once
	dead     atomic.Bool
	// The worker's memory once the database was open, and after the latest program.
	baseline, resident int64
	programs           int
	selected           bool
}

func startProcess(setup Setup) (*process, error) {
	argv := command.Load()
	if argv == nil {
		return nil, errors.New("no worker command was set")
	}
	p := &process{cmd: exec.Command((*argv)[0], (*argv)[1:]...)}
	if setup.Database != "" {
		p.cmd.Dir = filepath.Dir(setup.Database) // where the engine looks for a .dicx's data files
	}
	p.cmd.Stdout = &p.printed
	p.cmd.Stderr = &p.printed
	p.cmd.WaitDelay = time.Second
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer write.Close()
	stdin, err := p.cmd.StdinPipe()
	if err == nil {
		err = startWithReplies(p.cmd, write)
	}
	if err != nil {
		read.Close()
		return nil, err
	}
	p.pipe = read
	p.requests = gob.NewEncoder(stdin)
	p.replies = gob.NewDecoder(bufio.NewReaderSize(read, 1<<16))
	return p, nil
}

// suits reports whether the process may run a program. An engine might apply the last selection to one that has none.
func (p *process) suits(program Program) bool {
	if program.Fresh {
		return p.programs == 0
	}
	return program.Selects || !p.selected
}

// exchange sends a request, passes on the cells that come back and returns the last reply.
// After an error from anything but the reply itself, the process is dead.
func (p *process) exchange(
	ctx context.Context, timeout time.Duration, request any, use func(*reply) error,
) (*reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimedOut)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, func() {
		var ignored error // the pipe closes all the same, which ends the exchange
		defer fault.Recover(&ignored)
		p.stop()
	})
	defer stopWatching()
	p.printed.reset()
	if p.requests.Encode(request) != nil {
		return nil, p.giveUp(ctx, timeout)
	}
	for {
		var r reply
		if p.replies.Decode(&r) != nil {
			return nil, p.giveUp(ctx, timeout)
		}
		if r.Cells == nil {
			p.resident = r.Resident
			return &r, r.err()
		}
		if err := use(&r); err != nil {
			p.stop()
			return nil, err
		}
	}
}

// giveUp stops a worker whose pipes broke, and says why they did.
func (p *process) giveUp(ctx context.Context, timeout time.Duration) error {
	p.stop()
	switch {
	case context.Cause(ctx) == errTimedOut:
		return fault.New(fault.Engine, "%w (%v); raise the timeout option, or partition at a lower level",
			errTimedOut, timeout)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fault.New(fault.Engine, "%w (%v); if memory ran out, use fewer workers%s",
		ErrCrashed, p.cmd.ProcessState, p.printed.quote())
}

// stop kills the worker. It has nothing to save, and the engine's own shutdown could hang.
func (p *process) stop() {
	p.stopped.Do(func() {
		defer p.pipe.Close()
		p.dead.Store(true)
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
	})
}

// firstWords keeps the start of what a worker printed during a request: a crash names its cause first.
type firstWords struct {
	mutex sync.Mutex
	text  []byte
}

func (f *firstWords) Write(data []byte) (int, error) {
	const limit = 300
	f.mutex.Lock()
	defer f.mutex.Unlock()
	room := limit - len(f.text)
	f.text = append(f.text, data[:min(len(data), room)]...)
	return len(data), nil
}

func (f *firstWords) reset() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.text = nil
}

func (f *firstWords) quote() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	paragraph, _, _ := strings.Cut(strings.TrimSpace(string(f.text)), "\n\n") // a stack trace may follow
	if paragraph == "" {
		return ""
	}
	return "\nIt printed: " + strings.ToValidUTF8(paragraph, "?")
}
