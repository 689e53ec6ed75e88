package parquetio

import (
	"bytes"
	"sync"
)

type slab [1 << 20]byte

var spareSlabs = sync.Pool{New: func() any { return new(slab) }}

// slabs hold compressed pages until they are written. Reusing them spares collections and page faults.
type slabs struct {
	taken []*slab
	room  []byte // in the last
}

// keep copies a frame.
func (s *slabs) keep(frame []byte) []byte {
	if len(frame) > len(slab{})/2 {
		return bytes.Clone(frame)
	}
	if len(frame) > len(s.room) {
		fresh := spareSlabs.Get().(*slab)
		s.taken = append(s.taken, fresh)
		s.room = fresh[:]
	}
	n := copy(s.room, frame)
	kept := s.room[:n]
	s.room = s.room[n:]
	return kept
}

// HandOver gives the memory of the chunks made so far to the caller, who may free it once they are written.
func (e *Encoder) HandOver() (free func()) {
	taken := e.slabs.taken
	e.slabs = slabs{}
	return func() {
		for _, s := range taken {
			spareSlabs.Put(s)
		}
	}
}
