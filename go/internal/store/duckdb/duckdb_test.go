package duckdb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

func open(t *testing.T, views map[string][]string) *DB {
	t.Helper()
	db, err := Open(t.Context(), views, 256<<20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func writeParquet(t *testing.T, path string, value int) {
	t.Helper()
	s, err := open(t, nil).connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := s.execute(fmt.Sprintf("COPY (SELECT %d AS n) TO %s", value, Text(path))); err != nil {
		t.Fatal(err)
	}
}

func TestNamesAndPathsStayText(t *testing.T) {
	folder := t.TempDir()
	meant := filepath.Join(folder, "it's [a] año=1", "x.parquet")
	writeParquet(t, meant, 1)
	writeParquet(t, filepath.Join(folder, "it's a año=1", "x.parquet"), 2) // what the pattern would match
	name := `T"; DROP`
	rows, err := open(t, map[string][]string{name: {meant}}).Rows(t.Context(), "FROM "+Name(name))
	if got := fmt.Sprint(rows); err != nil || got != "[[1]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyQueriesRun(t *testing.T) {
	db := open(t, nil)
	target := filepath.Join(t.TempDir(), "out.csv")
	refused := []string{
		"", "SELEC 1", "SELECT nope", "SELECT ?", "LOAD parquet", "SET threads = 1; SELECT 1",
		"COPY (SELECT 1) TO " + Text(target), "SELECT 1; SELECT 2",
	}
	for _, sql := range refused {
		if _, err := db.Rows(t.Context(), sql); fault.KindOf(err) != fault.Usage {
			t.Errorf("%q: %v", sql, err)
		}
	}
	if _, err := os.Stat(target); err == nil {
		t.Error("COPY wrote its file")
	}
	for range 2 {
		rows, err := db.Rows(t.Context(), "PIVOT (SELECT range % 2 AS k FROM range(5)) ON k USING count(*)")
		if got := fmt.Sprint(rows); err != nil || got != "[[3 2]]" {
			t.Errorf("PIVOT gave %s, %v", got, err)
		}
	}
}

func TestAFailureMidwayIsNotAShortResult(t *testing.T) {
	const sql = "SELECT CASE WHEN range < 3000000 THEN range ELSE error('late') END FROM range(4000000)"
	reader, err := open(t, nil).Query(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Release()
	batches := 0
	for reader.Next() {
		batches++
	}
	err = reader.Err()
	if batches == 0 || err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("after %d batches got %v", batches, err)
	}
}

func TestAnEndlessResultStreamsAndAnEndlessQueryCancels(t *testing.T) {
	db := open(t, nil)
	reader, err := db.Query(t.Context(), "FROM range(1000000000000)")
	if err != nil {
		t.Fatal(err)
	}
	if !reader.Next() {
		t.Error(reader.Err())
	}
	reader.Release()

	ctx, cancel := context.WithCancel(t.Context())
	parallel.Start(func() (any, error) {
		time.Sleep(50 * time.Millisecond)
		cancel()
		return nil, nil
	})
	_, err = db.Rows(ctx, "SELECT sum(hash(range)) FROM range(1000000000000)")
	if fault.KindOf(err) != fault.Cancelled {
		t.Errorf("got %v", err)
	}
}
