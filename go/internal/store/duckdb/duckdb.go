// Package duckdb runs SQL over Parquet files with the embedded DuckDB.
//
// It uses DuckDB's Go bindings directly, because the database/sql driver holds whole results in memory.
package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// DB is an in-memory DuckDB with a view for each table. It may be queried from several goroutines.
type DB struct {
	database bindings.Database
	// spill is nil for a database that must keep to its memory.
	spill    *durable.Scratch
	limits   limits
	feeds    []Feed
	sessions sync.Map // by the connection's number
}

// View is some Parquet files and the SQL for the columns to show of them, or else a feed.
type View struct {
	SelectList string
	Paths      []string
	Feed       *Feed
}

// Open makes a view of each list of Parquet files, for rxdb's own queries, which may read any file.
// memoryLimit is in bytes, or 0 for a modest default; beyond it, queries spill to a temporary folder.
func Open(ctx context.Context, views map[string][]string, memoryLimit int64) (*DB, error) {
	whole := map[string]View{}
	for name, paths := range views {
		whole[name] = View{SelectList: "*", Paths: paths}
	}
	wanted := cmp.Or(memoryLimit, memoryFor(wideThreadMemory))
	return openViews(ctx, whole, limitsFor(wanted, narrowThreadMemory))
}

func openViews(ctx context.Context, views map[string]View, share limits) (*DB, error) {
	spill, err := durable.NewScratch("sql")
	if err != nil {
		return nil, err
	}
	db := &DB{spill: spill, limits: share}
	err = db.start()
	if err == nil {
		err = db.createViews(ctx, views)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (db *DB) spillFolder() string {
	if db.spill == nil {
		return ""
	}
	return db.spill.Dir
}

func (db *DB) start() error {
	settings := map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"allow_community_extensions":   "false",
		"allow_persistent_secrets":     "false",
		"enable_external_file_cache":   "false", // it could outlive a file's replacement
		"temp_directory":               db.spillFolder(),
		"memory_limit":                 fmt.Sprintf("%dB", db.limits.memory),
		"threads":                      fmt.Sprint(db.limits.threads),
	}
	var config bindings.Config
	defer bindings.DestroyConfig(&config)
	bindings.CreateConfig(&config)
	for name, value := range settings {
		if bindings.SetConfig(config, name, value) == bindings.StateError {
			return fault.New(fault.IncompatibleRuntime, "DuckDB %s refuses the setting %s = %s", Version(), name, value)
		}
	}
	var message string
	if bindings.OpenExt(":memory:", &db.database, config, &message) == bindings.StateError {
		return fault.New(fault.IncompatibleRuntime, "DuckDB does not start: %s", message)
	}
	return nil
}

func (db *DB) createViews(ctx context.Context, views map[string]View) error {
	s, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.registerFeeds(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(views)) {
		v := views[name]
		query := fmt.Sprintf("SELECT %s FROM %s", v.SelectList, Parquet(v.Paths...))
		if v.Feed != nil {
			query = "FROM " + FeedCall(len(db.feeds))
			db.feeds = append(db.feeds, *v.Feed)
			s.feeds = db.feeds
		}
		err := s.execute(fmt.Sprintf("CREATE VIEW %s AS %s", Name(name), query))
		if fault.KindOf(err) == fault.Usage {
			return fault.New(fault.OutputCorruption, "DuckDB cannot read the files of %s: %v", name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close frees the database. Every reader must have been released.
func (db *DB) Close() {
	bindings.Close(&db.database)
	db.spill.Remove()
}

// Version is the version of DuckDB in use.
func Version() string { return bindings.LibraryVersion() }
