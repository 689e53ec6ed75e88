package stage

import (
	"bytes"
	"encoding/gob"
	"os"
	"sync"

	"rxdb/go/internal/base/fault"
)

// memoryLimit is how much one request keeps in memory. The rest goes to a temporary file.
const memoryLimit = 32 << 20

// store holds the blocks of one request.
type store struct {
	mutex           sync.Mutex
	inMemory, spilt int64
	file            *os.File
}

// extent is a stored block: its bytes, or their place in the file.
type extent struct {
	data         []byte
	offset, size int64
}

func (s *store) put(data []byte) (where extent, err error) {
	size := int64(len(data))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.inMemory+size <= memoryLimit {
		s.inMemory += size
		return extent{data: data}, nil
	}
	if s.file == nil {
		s.file, err = createSelfDeleting()
	}
	if err == nil {
		where = extent{offset: s.spilt, size: size}
		_, err = s.file.WriteAt(data, s.spilt)
		s.spilt += size
	}
	return where, temporaryFault(err)
}

// get may be called from several goroutines, once every put has returned.
func (s *store) get(where extent) ([]byte, error) {
	if where.data != nil {
		return where.data, nil
	}
	data := make([]byte, where.size)
	_, err := s.file.ReadAt(data, where.offset)
	return data, temporaryFault(err)
}

func (s *store) encode(value any) (extent, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return extent{}, err
	}
	return s.put(encoded.Bytes())
}

func (s *store) decode(where extent, into any) error {
	data, err := s.get(where)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

func (s *store) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func temporaryFault(err error) error {
	return fault.Wrap(fault.Output, err,
		"cannot use a temporary file in %s; free some space there, or set TMPDIR to another folder", os.TempDir())
}
