//go:build !linux

package arrowio

func allocateSlab(size int) (bytes []byte, release func()) { return heapSlab(size) }
