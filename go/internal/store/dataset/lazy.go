package dataset

import "sync"

// lazy is a value made at its first use. A failure is not kept, since a damaged file may be repaired.
type lazy[T any] struct {
	mu    sync.Mutex
	made  bool
	value T
}

func (l *lazy[T]) get(build func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.made {
		return l.value, nil
	}
	value, err := build()
	if err == nil {
		l.value = value
		l.made = true
	}
	return value, err
}
