package main

import "C"

import (
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/engine/redengine/install"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/extract/qualify"
)

// workerScript loads this same library in a bare interpreter, so that no second binary is needed.
const workerScript = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).rxdb_worker()"

//export rxdb_worker
func rxdb_worker() { worker.Serve() }

func init() {
	register("redengine.configure", func(_ *call, request struct{ Python, Library string }) (any, error) {
		worker.SetCommand(request.Python, "-I", "-S", "-c", workerScript, request.Library)
		return nil, nil
	})
	register("redengine.qualify", func(c *call, request qualify.Request) (any, error) {
		return qualify.Run(c, request, func(step string) { c.report(progress{Stage: "qualify", Message: step}) })
	})
	register("redengine.install", func(c *call, request install.Request) (any, error) {
		return install.Install(c, request, func(library string) (string, error) {
			runtime, err := redengine.Info(c, library)
			if err != nil {
				return "", err
			}
			return *runtime.RedEngineVersion, nil
		})
	})
}
