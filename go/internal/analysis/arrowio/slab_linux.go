package arrowio

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"rxdb/go/internal/base/fault"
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
		// One page more, to have room to start at a page's boundary.
		mapping, err = unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return heapSlab(size)
		}
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only advice
	}
	release = func() {
		if size == slabSize {
			keepIdle(mapping)
		} else {
			_ = unix.Munmap(mapping)
		}
	}
	return fromHugePageBoundary(mapping)[:size], release
}

func fromHugePageBoundary(mapping []byte) []byte {
	address := uintptr(unsafe.Pointer(&mapping[0]))
	gap := (hugePage - address%hugePage) % hugePage
	return mapping[gap:]
}

// takeIdle returns nil if no mapping of that size is waiting.
func takeIdle(size int) []byte {
	idle.Lock()
	defer idle.Unlock()
	if size != slabSize || len(idle.mappings) == 0 {
		return nil
	}
	last := len(idle.mappings) - 1
	mapping := idle.mappings[last]
	idle.mappings = idle.mappings[:last]
	return mapping
}

func keepIdle(mapping []byte) {
	_ = unix.Madvise(mapping, unix.MADV_FREE) // the system may take the pages sooner
	idle.Lock()
	defer idle.Unlock()
	idle.mappings = append(idle.mappings, mapping)
	if idle.timer == nil {
		idle.timer = time.AfterFunc(idleTime, dropIdle)
	}
}

func dropIdle() {
	var unreportable error // a timer has no caller to tell
	defer fault.Recover(&unreportable)
	idle.Lock()
	defer idle.Unlock()
	for _, mapping := range idle.mappings {
		_ = unix.Munmap(mapping)
	}
	idle.mappings = nil
	idle.timer = nil
}
