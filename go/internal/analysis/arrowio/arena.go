package arrowio

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"
)

const (
	hugePage = 2 << 20
	slabSize = 4 * hugePage
	// smallBuffer is the size below which the C heap serves as well as a slab.
	smallBuffer = 64 << 10
	// bufferAlignment is what Arrow recommends.
	bufferAlignment = 64
)

var heap = mallocator.NewMallocator()

// arena cuts a batch's large buffers from slabs of huge pages. Filling fresh
// memory is mostly page faults, and these have a five-hundredth of them.
// Measured, that saves 20 to 45% of a whole read into pyarrow.
type arena struct {
	slab *slab
	free []byte
}

// slab is freed with the last of its buffers.
type slab struct {
	memory.Allocator // nil: a buffer only ever calls Free
	users            atomic.Int64
	release          func()
}

func (s *slab) Free([]byte) {
	if s.users.Add(-1) == 0 {
		s.release()
	}
}

func (a *arena) allocate(size int) *memory.Buffer {
	if size < smallBuffer {
		return memory.NewBufferWithAllocator(heap.Allocate(size), heap)
	}
	padded := roundUp(size, bufferAlignment)
	if padded > len(a.free) {
		a.close()
		a.slab = &slab{}
		a.slab.users.Store(1)
		a.free, a.slab.release = allocateSlab(roundUp(max(padded, slabSize), hugePage))
	}
	a.slab.users.Add(1)
	bytes := a.free[:size:size]
	a.free = a.free[padded:]
	return memory.NewBufferWithAllocator(bytes, a.slab)
}

// roundUp gives the first multiple of a power of two that is at least n.
func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// close lets go of the current slab.
func (a *arena) close() {
	if a.slab != nil {
		a.slab.Free(nil)
	}
	*a = arena{}
}

func heapSlab(size int) ([]byte, func()) {
	bytes := heap.Allocate(size)
	return bytes, func() { heap.Free(bytes) }
}
