package stage

import (
	"bytes"
	"os"
	"runtime"
	"testing"
)

func TestStoreSpillsToAFileThatHasNoName(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var s store
	defer s.close()
	block := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, memoryLimit/4+i) }
	var extents []extent
	for i := range 6 {
		where, err := s.put(block(i))
		if err != nil {
			t.Fatal(err)
		}
		extents = append(extents, where)
	}
	for i, where := range extents {
		if got, err := s.get(where); err != nil || !bytes.Equal(got, block(i)) {
			t.Errorf("block %d: %v", i, err)
		}
	}
	if s.inMemory > memoryLimit || s.spilt == 0 {
		t.Errorf("%d bytes in memory, %d spilt", s.inMemory, s.spilt)
	}
	names, _ := os.ReadDir(folder)
	if len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("the folder holds %v", names)
	}
}
