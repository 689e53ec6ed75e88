package main

import (
	"sync"
	"sync/atomic"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

// registry numbers Go values, so that Python can refer to them. A stale number finds nothing.
type registry[T any] struct {
	last   atomic.Uint64
	values sync.Map
}

func (r *registry[T]) add(value T) uint64 {
	id := r.last.Add(1)
	r.values.Store(id, value)
	return id
}

func (r *registry[T]) get(id uint64) (T, bool) {
	stored, _ := r.values.Load(id)
	value, ok := stored.(T)
	return value, ok
}

func (r *registry[T]) take(id uint64) (T, bool) {
	stored, _ := r.values.LoadAndDelete(id)
	value, ok := stored.(T)
	return value, ok
}

// resource is a value that closes when its last user is done. A stream in another
// library's hands may outlive its table, and the table its database.
type resource struct {
	value any
	close func() // may be nil
	users atomic.Int64
}

var handles registry[*resource]

func newResource(value any, close func()) *resource {
	r := &resource{value: value, close: close}
	r.users.Store(1)
	return r
}

// retain fails once the resource has closed.
func (r *resource) retain() bool {
	for n := r.users.Load(); n > 0; n = r.users.Load() {
		if r.users.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (r *resource) release() {
	if r.users.Add(-1) != 0 || r.close == nil {
		return
	}
	// Closing DuckDB leaves a thread-local destructor behind. On Windows, one on Python's main thread
	// would run at exit, after its memory is freed. Another goroutine never runs on the caller's thread.
	wait := parallel.Start(func() (any, error) {
		r.close()
		return nil, nil
	})
	_, _ = wait() // release runs in finalizers, which have no caller to tell of a panic
}

func releaseAll(resources []*resource) {
	for _, r := range resources {
		r.release()
	}
}

// keep gives Python a handle to a value.
func keep(value any, close func()) uint64 { return handles.add(newResource(value, close)) }

// drop takes back a handle. Dropping it again does nothing.
func drop(handle uint64) {
	if r, ok := handles.take(handle); ok {
		r.release()
	}
}

// use returns the value behind a handle, which stays open until the call ends.
func use[T any](c *call, handle uint64) (value T, err error) {
	r, ok := handles.get(handle)
	if !ok || !r.retain() {
		return value, fault.New(fault.Usage, "this object has been closed; open it again")
	}
	c.uses = append(c.uses, r)
	value, ok = r.value.(T)
	if derived, isView := r.value.(*view); isView && !ok {
		value, ok = derived.stored.(T)
	}
	if !ok {
		return value, fault.New(fault.Usage, "this operation does not apply to this kind of object")
	}
	return value, nil
}

// keepWithUses is keep for a value that needs whatever the call has used to stay open.
func (c *call) keepWithUses(value any, close func()) uint64 {
	release := c.extend()
	return keep(value, func() {
		close()
		release()
	})
}

// extend keeps everything that the call has used open, until the returned function is called.
func (c *call) extend() (release func()) {
	uses := c.uses
	c.uses = nil
	return func() { releaseAll(uses) }
}
