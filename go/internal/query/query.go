// Package query runs SQL over Parquet files with the embedded DuckDB.
//
// It uses DuckDB's Go bindings directly, because the database/sql driver holds whole results in memory.
package query

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/fault"
)

// DB is an in-memory DuckDB with a view for each table. It may be queried from several goroutines.
type DB struct {
	database duckdb.Database
	spill    string
}

// Open makes a view of each list of Parquet files. memoryLimit is in bytes, or 0 for DuckDB's default;
// beyond it, queries spill to a temporary folder.
func Open(ctx context.Context, views map[string][]string, memoryLimit int64) (*DB, error) {
	spill, err := os.MkdirTemp("", "rxdb-sql-")
	if err != nil {
		return nil, fault.New(fault.Output, "cannot make a temporary folder for DuckDB: %w", err)
	}
	db := &DB{spill: spill}
	if err = db.start(memoryLimit); err == nil {
		err = db.createViews(ctx, views)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (db *DB) start(memoryLimit int64) error {
	settings := map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"allow_community_extensions":   "false",
		"temp_directory":               db.spill,
	}
	if memoryLimit > 0 {
		settings["memory_limit"] = fmt.Sprintf("%dB", memoryLimit)
	}
	var config duckdb.Config
	defer duckdb.DestroyConfig(&config)
	duckdb.CreateConfig(&config)
	for name, value := range settings {
		if duckdb.SetConfig(config, name, value) == duckdb.StateError {
			return fault.New(fault.IncompatibleRuntime, "DuckDB %s refuses the setting %s = %s", Version(), name, value)
		}
	}
	var message string
	if duckdb.OpenExt(":memory:", &db.database, config, &message) == duckdb.StateError {
		return fault.New(fault.IncompatibleRuntime, "DuckDB does not start: %s", message)
	}
	return nil
}

func (db *DB) createViews(ctx context.Context, views map[string][]string) error {
	s, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	for _, name := range slices.Sorted(maps.Keys(views)) {
		sql := fmt.Sprintf("CREATE VIEW %s AS FROM %s", Name(name), Parquet(views[name]...))
		if err := s.execute(sql); fault.KindOf(err) == fault.Cancelled {
			return err
		} else if err != nil {
			return fault.New(fault.OutputCorruption, "DuckDB cannot read the files of %s: %v", name, err)
		}
	}
	return nil
}

// Close frees the database. Every reader must have been released.
func (db *DB) Close() {
	duckdb.Close(&db.database)
	os.RemoveAll(db.spill)
}

// Version is the version of DuckDB in use.
func Version() string { return duckdb.LibraryVersion() }

// Name quotes an identifier.
func Name(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Text quotes a string.
func Text(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Parquet is the SQL for the rows of some files. A folder named like "year=2022" adds no column.
func Parquet(paths ...string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = Path(path)
	}
	return fmt.Sprintf("read_parquet([%s], hive_partitioning = false)", strings.Join(quoted, ", "))
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Path quotes a file's path so that DuckDB takes it for neither a pattern, a URL nor a home folder.
func Path(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return Text(globEscaper.Replace(path))
}
