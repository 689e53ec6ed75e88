package redengine

import (
	"maps"
	"math"

	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/cache"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/worker"
)

// findings are what it takes programs to learn of a database. They hold no value of any record.
type findings struct {
	Greeting   *worker.Greeting
	Catalog    catalog.Snapshot
	Learnt     fallback.State
	BadNumbers map[string]engine.Problem
	// Working lists the variables that the engine has tabulated. One that it refused is tried again.
	Working []string
	Costs   *runner.Costs
}

// cacheEntry is where a database's findings are kept, for as long as it, the engine and rxdb stay as they are.
func cacheEntry(options engine.Options, library string, files []engine.File) (cache.Entry, error) {
	engineFile, err := engine.Stat(library, library)
	if options.Archive != nil {
		files = options.Archive
	}
	name := []any{files[0].Path, library, options.Encoding, options.Parents, options.AreaCodes}
	return cache.NewEntry(name, []any{files, engineFile, version.Number, findingsVersion}), err
}

// findingsVersion changes with the meaning of findings.
const findingsVersion = 1

func (db *database) findings(learnt fallback.State) []byte {
	f := findings{
		Greeting:   db.greeting,
		Catalog:    db.catalog.Snapshot(),
		Learnt:     learnt,
		BadNumbers: db.badNumbers,
		Costs:      db.catalog.Runner.Measured(),
	}
	db.trying.Lock()
	for name, problem := range db.trials {
		if problem == nil {
			f.Working = append(f.Working, name)
		}
	}
	db.trying.Unlock()
	return cache.Pack(f)
}

// Findings implements engine.Database.
func (db *database) Findings() []byte { return db.findings(db.catalog.Runner.Ladder.State()) }

// restore takes up earlier findings, and reports whether they were whole.
func (db *database) restore(source catalog.Source, packed []byte) bool {
	var f findings
	if !cache.Unpack(packed, &f) {
		return false
	}
	source.Greeting = f.Greeting
	restored, err := catalog.Restore(source, f.Catalog, f.Learnt)
	if err != nil {
		return false
	}
	db.catalog = restored
	db.catalog.Runner.SetMeasured(f.Costs)
	db.greeting = f.Greeting
	db.pool.Expect(f.Greeting)
	db.opening = f.Learnt
	maps.Copy(db.badNumbers, f.BadNumbers)
	for _, name := range f.Working {
		db.trials[name] = nil
	}
	return true
}

// remember writes the cache entry, if any program has run since it was last written.
func (db *database) remember() {
	programs := db.catalog.Runner.Programs()
	before := db.rememberedAt.Load()
	if before < programs && db.rememberedAt.CompareAndSwap(before, programs) {
		db.entry.Write(db.findings(db.opening))
	}
}

// forget discards the cache entry, and writes no other.
func (db *database) forget() {
	db.rememberedAt.Store(math.MaxInt64)
	db.entry.Discard()
}
