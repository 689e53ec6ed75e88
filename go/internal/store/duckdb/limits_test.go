package duckdb

import (
	"errors"
	"os"
	"testing"
)

func TestDuckDBIsModestByDefault(t *testing.T) {
	db, err := Open(t.Context(), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.Rows(t.Context(), "SELECT parse_formatted_bytes(current_setting('memory_limit'))::BIGINT")
	if err != nil || rows[0][0].(int64) > 2<<30 {
		t.Errorf("the limit is %v, %v", rows, err)
	}
}

func TestAFailedSpillIsBlamedOnTheDisk(t *testing.T) {
	spoilers := map[string]func(db *DB, s *session) error{
		"full": func(_ *DB, s *session) error { return s.execute("SET max_temp_directory_size = '1MB'") },
		"unwritable": func(db *DB, _ *session) error {
			return errors.Join(os.Remove(db.spill.Dir), os.WriteFile(db.spill.Dir, nil, 0o666))
		},
	}
	for name, spoil := range spoilers {
		db, err := Open(t.Context(), nil, 32<<20)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		s, err := db.connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		if err := spoil(db, s); err != nil {
			t.Fatal(err)
		}
		_, err = db.Rows(t.Context(), "CREATE TABLE t AS SELECT hash(range) FROM range(20000000); SELECT 1")
		if !errors.Is(err, ErrDisk) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The bounds were found by sorting the sample's 91 columns of persons under various limits.
func TestThreadsGetEnoughToSortAndNotMuchMore(t *testing.T) {
	for persons, enough := range map[int64]int64{1000: 256 << 20, 2_000_000: 256 << 20, 10_000_000: 512 << 20} {
		if got := ThreadMemoryToSort(persons * 91); got < enough || got > enough*3/2 {
			t.Errorf("%d persons get %d MB", persons, got>>20)
		}
	}
}
