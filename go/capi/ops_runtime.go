package main

import (
	"os"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/store/duckdb"
)

func init() {
	register("version", func(*call, struct{}) (any, error) { return version.Number, nil })
	register("info", info)
	// Go sees the environment only as it was when the process started.
	register("temporary_folder", func(_ *call, request struct{ Folder string }) (any, error) {
		if request.Folder == os.Getenv("TMPDIR") {
			return nil, nil
		}
		return nil, os.Setenv("TMPDIR", request.Folder)
	})
}

// info describes the engine that a database uses or, without one, the RedEngine that would be found.
func info(c *call, request struct {
	sourceRequest
	RedEngine string `json:"redengine"`
}) (any, error) {
	out := struct {
		version.Host
		DuckDB string `json:"duckdb_version"`
		engine.Runtime
		Compatible *bool  `json:"redengine_compatible"`
		Problem    string `json:"redengine_problem,omitempty"`
	}{Host: version.ThisHost(), DuckDB: duckdb.Version()}
	if request.Source != 0 {
		s, err := c.source(request.Source)
		if err != nil {
			return nil, err
		}
		if out.Runtime = s.Database.Runtime(); out.RedEngineVersion != nil {
			out.Compatible = new(true)
		}
		return out, nil
	}
	runtime, err := redengine.Info(c, request.RedEngine)
	if fault.KindOf(err) == fault.IncompatibleRuntime {
		// Classic databases need no RedEngine, so its absence is news and not a failure.
		runtime, out.Problem = engine.Runtime{Engine: engine.Native, Capabilities: map[string]*bool{}}, err.Error()
		for _, name := range engine.CoreCapabilities {
			runtime.Capabilities[name] = nil
		}
	} else if err != nil {
		return nil, err
	}
	out.Runtime, out.Compatible = runtime, new(err == nil)
	return out, nil
}
