// Package fault defines the typed errors that reach users.
package fault

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// Kind is the name of the Python exception that an error becomes.
type Kind string

const (
	Usage               Kind = "UsageError"
	IncompatibleRuntime Kind = "IncompatibleRuntimeError"
	MissingCapability   Kind = "MissingCapabilityError"
	DatabaseOpen        Kind = "DatabaseOpenError"
	Schema              Kind = "SchemaError"
	SPCCompile          Kind = "SPCCompileError"
	VariableAmbiguity   Kind = "VariableAmbiguityError"
	Identity            Kind = "IdentityError"
	Validation          Kind = "ValidationError"
	OutputCorruption    Kind = "OutputCorruptionError"
	CheckpointMismatch  Kind = "CheckpointMismatchError"
	Output              Kind = "OutputError"
	Engine              Kind = "EngineError"
	Cancelled           Kind = "Cancelled"
	// Internal is a bug in rxdb.
	Internal Kind = "Error"
)

// Error is a failure with a message meant for the user.
type Error struct {
	Kind Kind
	err  error
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// New formats an error of the given kind; %w wraps as in fmt.Errorf.
func New(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, err: fmt.Errorf(format, args...)}
}

// Wrap gives err a kind and a leading phrase, unless it is nil or has a kind already.
func Wrap(kind Kind, err error, format string, args ...any) error {
	if err == nil || KindOf(err) != Internal {
		return err
	}
	return New(kind, "%s: %w", fmt.Sprintf(format, args...), err)
}

// List reports several problems as one error, one to a line.
func List(kind Kind, headline string, problems []string, remedy string) error {
	message := headline + ":\n  - " + strings.Join(problems, "\n  - ")
	return New(kind, "%s", strings.TrimSpace(message+"\n"+remedy))
}

// KindOf classifies any error.
func KindOf(err error) Kind {
	var typed *Error
	switch {
	case errors.Is(err, context.Canceled):
		return Cancelled
	case errors.As(err, &typed):
		return typed.Kind
	}
	return Internal
}

// Recover, when deferred, turns a panic into an error. Every goroutine needs it,
// because an unrecovered panic aborts the Python process.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = New(Internal, "internal error, please report it: %v\n%s", cause, debug.Stack())
	}
}
