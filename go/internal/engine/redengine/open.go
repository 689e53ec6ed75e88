// Package redengine reads a database through CELADE's RedEngine, with ordinary queries to its public C API.
package redengine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/install"
	"rxdb/go/internal/engine/redengine/worker"
)

// defaultTimeout, in seconds, is far above the tens of seconds that a national scan is reported to take.
const defaultTimeout = 1800

// Capabilities beside the catalog's.
const (
	severalTables  = "several_tables"
	forgetsDefines = "forgets_defines"
	sessionClose   = "session_close"
	numberRestarts = "number_restarts"
	tableView      = "table_view"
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
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if db.Catalog, err = catalog.Discover(ctx, pool, name, greeting.Entities, options.Parents); err == nil {
		err = db.qualifyIdentity(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	db.Capabilities[severalTables], db.Capabilities[forgetsDefines] = db.SeveralTables, !db.KeepsDefines
	db.runtime = describe(greeting, db.Capabilities)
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
	return worker.Start(ctx, worker.Setup{Library: library, Database: database, Encoding: options.Encoding}, time.Duration(seconds*float64(time.Second)))
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+[-\w]*`)

func describe(greeting *worker.Greeting, probed map[string]bool) engine.Runtime {
	// VIEW tables are cut short or refused by every unmodified engine, so rxdb never asks for one.
	capabilities := map[string]*bool{sessionClose: &greeting.CanCloseSessions, tableView: new(false)}
	for _, name := range []string{
		catalog.Freq, catalog.Selection, catalog.Number, catalog.InheritedDefine, catalog.Cmpcode, catalog.NumberRoot,
		severalTables, forgetsDefines, numberRestarts,
	} {
		capabilities[name] = nil
		if verdict, ok := probed[name]; ok {
			capabilities[name] = &verdict
		}
	}
	// Every FREQ that is read must have a label and a mask for each dimension.
	capabilities["masks"], capabilities["labels"] = capabilities[catalog.Freq], capabilities[catalog.Freq]
	version := cmp.Or(versionNumber.FindString(greeting.Version), greeting.Version)
	return engine.Runtime{Engine: "redengine", RedEngineVersion: &version, Capabilities: capabilities}
}

// sourceFiles lists the dictionary and its data files, none of which is decoded here.
func sourceFiles(ctx context.Context, path string, options engine.Options) ([]engine.File, error) {
	if !strings.EqualFold(filepath.Ext(path), ".rxdb") {
		native, err := classic.Open(ctx, options)
		if err != nil {
			return nil, err
		}
		defer native.Close()
		return native.Files(nil), nil
	}
	folder, name := filepath.Split(path)
	dictionary, err := engine.Stat(path, name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot list the files beside %s", path)
	}
	files, stem := []engine.File{dictionary}, strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	var others []engine.File
	for _, entry := range entries {
		if lower := strings.ToLower(entry.Name()); strings.HasSuffix(lower, ".rbfx") {
			file, err := engine.Stat(folder+entry.Name(), entry.Name())
			if err != nil {
				return nil, err
			}
			if strings.HasPrefix(lower, stem+"-") {
				files = append(files, file)
			} else {
				others = append(others, file)
			}
		}
	}
	if len(files) == 1 { // a renamed dictionary may use any of them
		files = append(files, others...)
	}
	return files, nil
}
