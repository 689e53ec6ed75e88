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

type infoRequest struct {
	sourceRequest
	RedEngine string `json:"redengine"`
}

type infoReply struct {
	version.Host
	DuckDB string `json:"duckdb_version"`
	engine.Runtime
	Compatible *bool  `json:"redengine_compatible"`
	Problem    string `json:"redengine_problem,omitempty"`
}

// info describes the engine that a database uses or, without one, the RedEngine that would be found.
func info(c *call, request infoRequest) (any, error) {
	out := infoReply{Host: version.ThisHost(), DuckDB: duckdb.Version()}
	if request.Source != 0 {
		s, err := c.source(request.Source)
		if err != nil {
			return nil, err
		}
		out.Runtime = s.Database.Runtime()
		if out.RedEngineVersion != nil {
			out.Compatible = new(true)
		}
		return out, nil
	}
	runtime, err := redengine.Info(c, request.RedEngine)
	switch {
	case fault.KindOf(err) == fault.IncompatibleRuntime:
		// Classic databases need no RedEngine, so its absence is news and not a failure.
		out.Runtime = unprobedRuntime()
		out.Compatible = new(false)
		out.Problem = err.Error()
	case err != nil:
		return nil, err
	default:
		out.Runtime = runtime
		out.Compatible = new(true)
	}
	return out, nil
}

// unprobedRuntime is the native engine, with every capability unknown.
func unprobedRuntime() engine.Runtime {
	runtime := engine.Runtime{Engine: engine.Native, Capabilities: map[string]*bool{}}
	for _, name := range engine.CoreCapabilities {
		runtime.Capabilities[name] = nil
	}
	return runtime
}
