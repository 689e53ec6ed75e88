package extract_test

import (
	"maps"
	"path/filepath"
	"runtime"
	"testing"

	"rxdb/go/internal/extract"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
	"rxdb/go/internal/testkit"
)

func TestTheBytesDoNotDependOnTheWorkers(t *testing.T) {
	// More workers than this machine may have cores, on a file of three row groups.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	db := testkit.Open(t, testkit.Census(t, 280_000))
	var first map[string]string
	for _, workers := range []int{1, 2, 4} {
		request := extract.Request{Output: t.TempDir(), Workers: workers}
		request.Variables = []string{"EDAD", "P05", "MNI", "H10"}
		testkit.Must(extract.Run(t.Context(), db, request, nil))
		persons := testkit.Must(parquetio.Open(filepath.Join(request.Output, dataset.PartPath("PERSONA", 0))))
		if persons.Groups() < 3 {
			t.Fatalf("the file has %d row groups, too few to be written out of order", persons.Groups())
		}
		hashes := testkit.Snapshot(request.Output)
		if first == nil {
			first = hashes
		} else if !maps.Equal(hashes, first) {
			t.Errorf("%d workers wrote\n%v\nand one\n%v", workers, hashes, first)
		}
	}
}
