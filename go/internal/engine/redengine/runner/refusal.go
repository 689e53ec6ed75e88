package runner

import (
	"errors"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/worker"
)

// Rejected reports whether the engine's compiler turned a program down.
func Rejected(err error) bool { return fault.KindOf(err) == fault.SPCCompile }

// Thrown reports whether the engine answered a program with an exception, or with tables of the wrong shape.
func Thrown(err error) bool {
	return fault.KindOf(err) == fault.Engine && !errors.Is(err, worker.ErrNoAnswer)
}

// Refused reports whether err is the engine's answer: it would not run the program,
// or returned something other than what was asked for. A crash or a time-out is no answer.
func Refused(err error) bool {
	kind := fault.KindOf(err)
	return Rejected(err) || Thrown(err) || kind == fault.Identity || kind == fault.Validation
}

// Curable reports whether asking in another way might help. A time-out is too dear to repeat.
func Curable(err error) bool { return Refused(err) || crashed(err) || locked(err) }

func crashed(err error) bool { return errors.Is(err, worker.ErrCrashed) }
func locked(err error) bool  { return errors.Is(err, worker.ErrLocked) }

// Passed is the verdict of a probe for something that rxdb can do without. Crashing on it is failing it.
func Passed(err error) (bool, error) {
	if Refused(err) || crashed(err) {
		return false, nil
	}
	return err == nil, err
}
