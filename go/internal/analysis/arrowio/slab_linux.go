package arrowio

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// idleTime is how long freed slabs wait to be used again. Fresh memory costs about
// as much as decoding into it, and a stream, or the next read, wants the same again.
const idleTime = 3 * time.Second

var idle struct {
	sync.Mutex
	mappings [][]byte
	timer    *time.Timer
}

func allocateSlab(size int) (bytes []byte, release func()) {
	mapping := takeIdle(size)
	if mapping == nil {
		var err error
		if mapping, err = unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err != nil {
			return heapSlab(size)
		}
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only advice
	}
	return mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:size], func() {
		if size == slabSize {
			keepIdle(mapping)
		} else {
			_ = unix.Munmap(mapping)
		}
	}
}

func takeIdle(size int) (mapping []byte) {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.mappings) - 1; last >= 0 && size == slabSize {
		mapping, idle.mappings = idle.mappings[last], idle.mappings[:last]
	}
	return mapping
}

func keepIdle(mapping []byte) {
	_ = unix.Madvise(mapping, unix.MADV_FREE) // the system may take the pages sooner
	idle.Lock()
	defer idle.Unlock()
	if idle.mappings = append(idle.mappings, mapping); idle.timer == nil {
		idle.timer = time.AfterFunc(idleTime, dropIdle)
	}
}

func dropIdle() {
	idle.Lock()
	defer idle.Unlock()
	for _, mapping := range idle.mappings {
		_ = unix.Munmap(mapping)
	}
	idle.mappings, idle.timer = nil, nil
}
