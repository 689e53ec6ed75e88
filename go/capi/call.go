package main

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	json "github.com/goccy/go-json"

	"rxdb/go/internal/base/fault"
)

// call is one run of an operation. It runs on a goroutine of its own,
// so that the caller stays free to show progress and to take Ctrl-C.
type call struct {
	context.Context
	cancel   context.CancelFunc
	progress atomic.Pointer[progress]
	warnings chan progress
	uses     []*resource // kept open until the call ends
	reply    chan []byte
}

type progress struct {
	Stage   string `json:"stage"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	Message string `json:"message"`
}

var (
	operations = map[string]func(*call, []byte) (any, error){}
	calls      registry[*call]
)

// register adds an operation. Its request is decoded from JSON and its result encoded as JSON.
func register[Request any](name string, run func(*call, Request) (any, error)) {
	operations[name] = func(c *call, body []byte) (any, error) {
		var request Request
		if err := json.Unmarshal(body, &request); err != nil {
			return nil, badArguments(name, err)
		}
		return run(c, request)
	}
}

// badArguments explains a request that could not be decoded.
func badArguments(operation string, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fault.New(fault.Usage, "the arguments of %s cannot be used: %w", operation, err)
	}
	lastDot := strings.LastIndex(mismatch.Field, ".")
	argument := mismatch.Field[lastDot+1:]
	wanted := cmp.Or(kindNames[mismatch.Type.Kind()], "another kind of value")
	return fault.New(fault.Usage, "%s cannot be this %s; it takes %s", argument, mismatch.Value, wanted)
}

var kindNames = map[reflect.Kind]string{
	reflect.Int:     "a whole number",
	reflect.Int64:   "a whole number",
	reflect.Uint64:  "a whole number from 0 up",
	reflect.Float64: "a number",
	reflect.Bool:    "True or False",
	reflect.String:  "text",
	reflect.Slice:   "a list",
	reflect.Map:     "a mapping",
}

// targeted is a request that holds the handle of what it acts on.
type targeted interface{ handle() uint64 }

// on registers an operation on the value that find gives for its request's handle.
func on[T any, Request targeted](
	name string, find func(*call, uint64) (T, error), run func(*call, T, Request) (any, error),
) {
	register(name, func(c *call, request Request) (any, error) {
		target, err := find(c, request.handle())
		if err != nil {
			return nil, err
		}
		return run(c, target, request)
	})
}

// report replaces the last progress. Warnings queue instead, so that none is skipped.
func (c *call) report(p progress) {
	if p.Stage != "warning" {
		c.progress.Store(&p)
		return
	}
	select {
	case c.warnings <- p:
	default: // the result repeats them all
	}
}

func begin(operation string, request []byte) uint64 {
	c := &call{reply: make(chan []byte, 1), warnings: make(chan progress, 64)}
	c.Context, c.cancel = context.WithCancel(context.Background())
	go func() { c.reply <- c.answer(operation, request) }()
	return calls.add(c)
}

// answer always gives a reply, whatever panics.
func (c *call) answer(operation string, request []byte) (reply []byte) {
	var panicked error
	defer func() {
		if panicked != nil {
			reply = errorMessage(panicked)
		}
	}()
	defer fault.Recover(&panicked)
	reply, err := c.run(operation, request)
	if err != nil {
		return errorMessage(err)
	}
	return reply
}

func errorMessage(err error) []byte {
	return message("error", map[string]any{"type": fault.KindOf(err), "message": err.Error()})
}

func (c *call) run(operation string, request []byte) ([]byte, error) {
	defer func() { releaseAll(c.uses) }()
	run, ok := operations[operation]
	if !ok {
		return nil, fault.New(fault.Internal, "the library has no operation %q; reinstall rxdb", operation)
	}
	result, err := run(c, request)
	if err != nil {
		return nil, err
	}
	if c.Err() != nil {
		// A caller that was interrupted twice has stopped waiting, and would never let go.
		releaseResult(result)
		return nil, c.Err()
	}
	return json.Marshal(map[string]any{"result": result})
}

func releaseResult(result any) {
	fields, _ := result.(map[string]any)
	if handle, ok := fields["handle"].(uint64); ok {
		drop(handle)
	}
}

func wait(id uint64, patience time.Duration) []byte {
	c, ok := calls.get(id)
	if !ok {
		return message("result", nil)
	}
	select {
	case reply := <-c.reply:
		calls.take(id)
		return reply
	case warning := <-c.warnings:
		return message("progress", warning)
	case <-time.After(patience):
		return message("progress", c.progress.Load())
	}
}

// message encodes a body that is known to be encodable.
func message(key string, body any) []byte {
	encoded, _ := json.Marshal(map[string]any{key: body})
	return encoded
}
