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
	"rxdb/go/internal/engine/redengine/cache"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/install"
	"rxdb/go/internal/engine/redengine/worker"
)

// defaultTimeout, in seconds, is far above the tens of seconds that a national scan is reported to take.
const defaultTimeout = 1800

// Capabilities beside those of package engine.
const (
	severalTables  = "several_tables"
	processReuse   = "process_reuse"
	sessionClose   = "session_close"
	numberRestarts = "number_restarts"
	numberRoot     = "number_root"
	areaNumbers    = "area_numbers"
)

// Open takes up what is known of the database, or else starts the engine and discovers it.
func Open(ctx context.Context, options engine.Options) (engine.Database, error) {
	path, err := filepath.Abs(options.Path)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot find %s", options.Path)
	}
	db := &database{badNumbers: map[string]engine.Problem{}, trials: map[string]*engine.Problem{}}
	if db.files, err = sourceFiles(ctx, path, options); err != nil {
		return nil, err
	}
	pool, library, err := newPool(ctx, options, path)
	if err != nil {
		return nil, err
	}
	db.pool = pool
	if db.entry, err = cacheEntry(options, library, db.files); err != nil {
		return nil, err
	}
	known := options.Findings
	if known != nil {
		db.entry = cache.Entry{} // the process that found them keeps them
	} else if !options.Rediscover {
		known = db.entry.Read()
	}
	source := catalog.Source{Name: stem(path), Pool: pool, Parents: options.Parents, AreaCodes: options.AreaCodes}
	if !db.restore(source, known) {
		db.entry.Discard()
		if err := db.discover(ctx, source); err != nil {
			pool.Close()
			return nil, err
		}
	}
	db.runtime = describe(db.greeting, db.catalog.Capabilities)
	db.runtime.Encoding = options.Encoding
	return db, nil
}

func (db *database) discover(ctx context.Context, source catalog.Source) (err error) {
	if db.greeting, err = db.pool.Greet(ctx); err != nil {
		return err
	}
	source.Greeting = db.greeting
	if db.catalog, err = catalog.Discover(ctx, source); err != nil {
		return err
	}
	if err := db.qualifyIdentity(ctx); err != nil {
		return err
	}
	db.opening = db.catalog.Runner.Ladder.State()
	db.noteCapabilities(db.opening.Style)
	db.remember()
	return nil
}

// noteCapabilities reads them off the style that discovery ended in, where it had occasion to try them.
func (db *database) noteCapabilities(style fallback.Style) {
	has := db.catalog.Capabilities
	has[severalTables] = style.MaxTables > 1
	has[processReuse] = !style.FreshProcess
	has[sessionClose] = db.greeting.CanCloseSessions && !style.OpenSessions
	for _, e := range db.Schema().Entities {
		if !e.Area {
			continue
		}
		has[engine.Cmpcode] = !style.StoredCodes
		has[numberRoot] = !style.TopCodeOrder
		if e.Parent.Area {
			has[areaNumbers] = !style.CodeOrder
		}
	}
}

// Info loads the engine without a database, so most capabilities stay unprobed.
// library is as in engine.Options.
func Info(ctx context.Context, library string) (engine.Runtime, error) {
	pool, _, err := newPool(ctx, engine.Options{RedEngine: library}, "")
	if err != nil {
		return engine.Runtime{}, err
	}
	defer pool.Close()
	greeting, err := pool.Greet(ctx)
	if err != nil {
		return engine.Runtime{}, err
	}
	return describe(greeting, map[string]bool{sessionClose: greeting.CanCloseSessions}), nil
}

func newPool(ctx context.Context, options engine.Options, database string) (_ *worker.Pool, library string, _ error) {
	if options.Timeout < 0 {
		return nil, "", fault.New(fault.Usage, "timeout is a number of seconds, and cannot be %v", options.Timeout)
	}
	library, err := install.Find(ctx, options.RedEngine)
	if err != nil {
		return nil, "", err
	}
	seconds := min(cmp.Or(options.Timeout, defaultTimeout), 1e9)
	setup := worker.Setup{Library: library, Database: database, Encoding: options.Encoding}
	return worker.NewPool(setup, time.Duration(seconds*float64(time.Second)), options.Log), library, nil
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+[-\w]*`)

func describe(greeting *worker.Greeting, probed map[string]bool) engine.Runtime {
	// VIEW tables are cut short or refused by every unmodified engine, so rxdb never asks for one.
	capabilities := map[string]*bool{engine.TableView: new(false)}
	own := []string{numberRoot, areaNumbers, numberRestarts, severalTables, processReuse, sessionClose}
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
