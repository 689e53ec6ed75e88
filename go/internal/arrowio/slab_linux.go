package arrowio

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func allocateSlab(size int) (bytes []byte, release func()) {
	mapped, err := unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return heapSlab(size)
	}
	aligned := mapped[-uintptr(unsafe.Pointer(&mapped[0]))%hugePage:][:size]
	_ = unix.Madvise(aligned, unix.MADV_HUGEPAGE) // only advice
	return aligned, func() { _ = unix.Munmap(mapped) }
}
