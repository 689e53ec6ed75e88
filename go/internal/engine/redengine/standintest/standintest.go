// Package standintest lets Go tests read a .dicx through the stand-in engine.
package standintest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rxdb/go/internal/engine/redengine/worker"
)

const workerArgument = "redengine-worker"

// ServeIfWorker makes the test binary its own worker process. TestMain calls it first.
func ServeIfWorker() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		worker.Serve()
	}
	self, _ := os.Executable()
	worker.SetCommand(self, workerArgument)
}

// Library builds the stand-in and returns a private copy, for engine.Options.RedEngine.
// Each switch is "name=value", as standin/README.md lists them.
func Library(t testing.TB, switches ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in engine builds on Linux only")
	}
	must := func(output []byte, err error) []byte {
		if err != nil {
			t.Fatalf("building the stand-in: %v\n%s", err, output)
		}
		return output
	}
	goMod := must(exec.Command("go", "env", "GOMOD").Output())
	root := filepath.Dir(string(goMod))
	must(exec.Command("make", "-s", "-C", filepath.Join(root, "standin")).CombinedOutput())
	folder := t.TempDir()
	t.Setenv("RXDB_HOME", folder) // keeps what is discovered out of the user's cache
	library := filepath.Join(folder, "libredengine-standin.so")
	built := must(os.ReadFile(filepath.Join(root, "build", "standin", "all.so")))
	must(nil, os.WriteFile(library, built, 0o755))
	must(nil, os.WriteFile(filepath.Join(folder, "switches.txt"), []byte(strings.Join(switches, "\n")), 0o644))
	return library
}
