// Package redengine reads a database through CELADE's RedEngine, with ordinary queries to its public C API.
package redengine

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/install"
	"rxdb/go/internal/engine/redengine/worker"
)

// defaultTimeout, in seconds, is far above the tens of seconds that a national scan is reported to take.
const defaultTimeout = 1800

// Capabilities beside those of packages engine and catalog.
const (
	severalTables  = "several_tables"
	forgetsDefines = "forgets_defines"
	sessionClose   = "session_close"
	numberRestarts = "number_restarts"
)

// Open starts the engine and discovers the database.
func Open(ctx context.Context, options engine.Options) (engine.Database, error) {
	path, err := filepath.Abs(options.Path)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot find %s", options.Path)
	}
	db := &database{}
	if db.files, err = sourceFiles(ctx, path, options); err != nil {
		return nil, err
	}
	pool, greeting, err := start(ctx, options, path)
	if err != nil {
		return nil, err
	}
	db.pool = pool
	db.catalog, err = catalog.Discover(ctx, pool, stem(path), greeting.Entities, options.Parents)
	if err == nil {
		err = db.qualifyIdentity(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	db.catalog.Capabilities[severalTables] = db.catalog.Runner.SeveralTables
	db.catalog.Capabilities[forgetsDefines] = !db.catalog.Runner.KeepsDefines
	db.runtime = describe(greeting, db.catalog.Capabilities)
	db.runtime.Encoding = options.Encoding
	return db, nil
}

// Info loads the engine without a database, so most capabilities stay unprobed.
// library is as in engine.Options.
func Info(ctx context.Context, library string) (engine.Runtime, error) {
	pool, greeting, err := start(ctx, engine.Options{RedEngine: library}, "")
	if err != nil {
		return engine.Runtime{}, err
	}
	pool.Close()
	return describe(greeting, nil), nil
}

func start(ctx context.Context, options engine.Options, database string) (*worker.Pool, *worker.Greeting, error) {
	if options.Timeout < 0 {
		return nil, nil, fault.New(fault.Usage, "timeout is a number of seconds, and cannot be %v", options.Timeout)
	}
	library, err := install.Find(ctx, options.RedEngine)
	if err != nil {
		return nil, nil, err
	}
	seconds := min(cmp.Or(options.Timeout, defaultTimeout), 1e9)
	setup := worker.Setup{Library: library, Database: database, Encoding: options.Encoding}
	return worker.Start(ctx, setup, time.Duration(seconds*float64(time.Second)))
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+[-\w]*`)

func describe(greeting *worker.Greeting, probed map[string]bool) engine.Runtime {
	// VIEW tables are cut short or refused by every unmodified engine, so rxdb never asks for one.
	capabilities := map[string]*bool{sessionClose: &greeting.CanCloseSessions, engine.TableView: new(false)}
	own := []string{catalog.NumberRoot, severalTables, forgetsDefines, numberRestarts}
	for _, name := range slices.Concat(engine.CoreCapabilities, own) {
		capabilities[name] = nil
		if verdict, ok := probed[name]; ok {
			capabilities[name] = &verdict
		}
	}
	// Every FREQ that is read must have a label and a mask for each dimension.
	capabilities["masks"] = capabilities[engine.Freq]
	capabilities["labels"] = capabilities[engine.Freq]
	version := cmp.Or(versionNumber.FindString(greeting.Version), greeting.Version)
	return engine.Runtime{Engine: "redengine", RedEngineVersion: &version, Capabilities: capabilities}
}
