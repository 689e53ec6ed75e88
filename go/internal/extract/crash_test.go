//go:build linux

package extract_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	json "github.com/goccy/go-json"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/engine/redengine/standintest"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/testkit"
	"rxdb/go/internal/validate"
)

var points = flag.Int("points", 3, "crash points for each engine, scenario and kind of failure")

const victimVariable = "RXDB_TEST_VICTIM"

// victim is a run that kills itself just before its Step'th change to the disk.
type victim struct {
	Options engine.Options
	Request extract.Request
	Step    int64
}

func TestMain(m *testing.M) {
	standintest.ServeIfWorker()
	if text := os.Getenv(victimVariable); text != "" {
		var v victim
		testkit.Must(0, json.Unmarshal([]byte(text), &v))
		var steps atomic.Int64
		durable.Intercept = func(string, string) error {
			if steps.Add(1) == v.Step {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
			return nil
		}
		testkit.Must(extract.Run(context.Background(), openWith(v.Options), v.Request, nil))
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func openWith(options engine.Options) engine.Database {
	if options.RedEngine != "" {
		return testkit.Must(redengine.Open(context.Background(), options))
	}
	return testkit.Must(classic.Open(context.Background(), options))
}

// scenario is a run to interrupt, in a folder that may hold an earlier dataset.
type scenario struct {
	options engine.Options
	db      engine.Database
	request extract.Request
	earlier string            // a folder to start from
	clean   map[string]string // what an uninterrupted run leaves
	steps   map[string]int64  // how many changes it makes, by operation and in all
}

func eachScenario(t *testing.T, test func(t *testing.T, s *scenario, random *rand.Rand)) {
	dictionary := testkit.Census(t, 3000)
	narrow := plan.Request{Variables: []string{"EDAD"}, PartRows: 700}
	wide := plan.Request{Variables: []string{"EDAD", "P02", "H10", "NOMPROV"}, PartRows: 1000}
	for e, name := range []string{"native", "redengine"} {
		options := engine.Options{Path: dictionary}
		if name == "redengine" {
			options.RedEngine = standintest.Library(t)
		}
		db := openWith(options)
		defer db.Close()
		for i, c := range []struct {
			name    string
			earlier *plan.Request
			request extract.Request
		}{
			{"new", nil, extract.Request{Request: wide}},
			{"wider", &narrow, extract.Request{Request: wide, Resume: true}},
			{"overwrite", &wide, extract.Request{Request: narrow, Overwrite: true}},
		} {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				s := &scenario{options: options, db: db, request: c.request, earlier: t.TempDir()}
				if c.earlier != nil {
					earlier := extract.Request{Request: *c.earlier, Output: s.earlier}
					testkit.Must(extract.Run(t.Context(), db, earlier, nil))
				}
				s.rehearse(t)
				test(t, s, rand.New(rand.NewPCG(uint64(e), uint64(i))))
			})
		}
	}
}

func (s *scenario) rehearse(t *testing.T) {
	clean := extract.Request{Request: s.request.Request, Output: t.TempDir()}
	testkit.Must(extract.Run(t.Context(), s.db, clean, nil))
	s.clean, s.steps = testkit.Snapshot(clean.Output), map[string]int64{}
	operations := make(chan string, 10_000)
	record := func(operation, _ string) error {
		operations <- operation
		return nil
	}
	if err := s.runWith(t, s.start(t), record); err != nil {
		t.Fatal(err)
	}
	close(operations)
	for operation := range operations {
		s.steps[operation]++
		s.steps["all"]++
	}
}

func (s *scenario) start(t *testing.T) extract.Request {
	request := s.request
	request.Output = filepath.Join(t.TempDir(), "out")
	testkit.Must(0, os.CopyFS(request.Output, os.DirFS(s.earlier)))
	return request
}

func (s *scenario) runWith(t *testing.T, request extract.Request, intercept func(operation, path string) error) error {
	durable.Intercept = intercept
	defer func() { durable.Intercept = nil }()
	_, err := extract.Run(t.Context(), s.db, request, nil)
	return err
}

// recover checks what an interrupted run left, and that a resume ends with a clean run's bytes.
func (s *scenario) recover(t *testing.T, request extract.Request, what string) {
	t.Helper()
	has := func(name string) bool {
		return len(testkit.Must(filepath.Glob(filepath.Join(request.Output, name)))) > 0
	}
	if has(dataset.SuccessFile) {
		if err := testkit.Must(validate.Run(t.Context(), request.Output, validate.Options{})).Err(); err != nil {
			t.Fatalf("%s: _SUCCESS stands on an invalid dataset: %v", what, err)
		}
	} else if _, err := dataset.Load(request.Output); err == nil {
		t.Fatalf("%s: an unfinished dataset loads", what)
	} else if request.Overwrite && !has(".rxdb-next/_SUCCESS") && !has(".rxdb-next/.rxdb-moving") {
		t.Fatalf("%s: the old dataset was touched before the new one had passed", what)
	}
	request.Resume = true
	if _, err := extract.Run(t.Context(), s.db, request, nil); err != nil {
		t.Fatalf("%s: resume failed: %v", what, err)
	}
	if got := testkit.Snapshot(request.Output); !maps.Equal(got, s.clean) {
		t.Fatalf("%s: resume left\n%v\nand a clean run\n%v", what, got, s.clean)
	}
}

// spread draws a step from each of *points equal stretches, so that the last steps are always tried.
func spread(random *rand.Rand, steps int64) (chosen []int64) {
	for i := range int64(*points) {
		chosen = append(chosen, 1+(i*steps+random.Int64N(steps))/int64(*points))
	}
	return chosen
}

func TestKilledRunsResume(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *scenario, random *rand.Rand) {
		for _, step := range spread(random, s.steps["all"]) {
			request := s.start(t)
			child := exec.Command(os.Args[0])
			orders := testkit.Must(json.Marshal(victim{s.options, request, step}))
			child.Env = append(os.Environ(), victimVariable+"="+string(orders))
			if output, err := child.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("step %d: the run was not killed: %v\n%s", step, err, output)
			}
			s.recover(t, request, fmt.Sprintf("killed at step %d of %d", step, s.steps["all"]))
		}
	})
}

func TestFailedWritesSyncsAndRenamesResume(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *scenario, random *rand.Rand) {
		for failing, cause := range []error{syscall.ENOSPC, syscall.EIO, syscall.EACCES} {
			operation := []string{"write", "sync", "rename"}[failing]
			for _, step := range spread(random, s.steps[operation]) {
				request, what := s.start(t), fmt.Sprintf("%s %d of %d failed", operation, step, s.steps[operation])
				var seen atomic.Int64
				err := s.runWith(t, request, func(attempted, _ string) error {
					if attempted == operation && seen.Add(1) == step {
						return cause
					}
					return nil
				})
				blamesDisk := err != nil && strings.Contains(err.Error(), "the disk is full")
				if fault.KindOf(err) != fault.Output || blamesDisk != (cause == syscall.ENOSPC) {
					t.Fatalf("%s: got %v", what, err)
				}
				s.recover(t, request, what)
			}
		}
	})
}
