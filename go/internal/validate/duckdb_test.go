package validate_test

import (
	"errors"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/store/duckdb"
	"rxdb/go/internal/testkit"
	"rxdb/go/internal/validate"
)

func TestAWantOfMemoryIsNoFinding(t *testing.T) {
	dir := t.TempDir()
	census := testkit.Open(t, testkit.Census(t, 3000))
	testkit.Must(extract.Run(t.Context(), census, extract.Request{Output: dir}, nil))
	for _, bytes := range []int64{1 << 10, 1 << 20} { // too little for the views, and for the queries
		validate.LimitDuckDB(t, bytes)
		report, err := validate.Run(t.Context(), dir, validate.Options{Level: "full"})
		if !errors.Is(err, duckdb.ErrMemory) || fault.KindOf(err) != fault.Output {
			t.Errorf("with %d bytes: %v, %v", bytes, report, err)
		}
	}
}
