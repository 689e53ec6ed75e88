package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/validate/totals"
)

// Level is how thorough a validation is. Each level includes those before it.
type Level int

const (
	Structural Level = iota
	Counts
	Reaggregate
	Full
)

var levelNames = []string{"structural", "counts", "reaggregate", "full"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads a level's name. The default is Reaggregate.
func ParseLevel(name string) (Level, error) {
	if name == "" {
		return Reaggregate, nil
	}
	if i := slices.Index(levelNames, strings.ToLower(name)); i >= 0 {
		return Level(i), nil
	}
	return 0, fault.New(fault.Usage, "there is no validation level %q; the levels are %s", name, strings.Join(levelNames, ", "))
}

// check is one of the things that validation establishes.
type check struct {
	name  string
	level Level
	kind  fault.Kind
}

var (
	checkManifests         = check{"manifests", Structural, fault.OutputCorruption}
	checkFiles             = check{"files", Structural, fault.OutputCorruption}
	checkSchemas           = check{"schemas", Structural, fault.OutputCorruption}
	checkCheckpoints       = check{"checkpoints", Structural, fault.CheckpointMismatch}
	checkRows              = check{"partition_rows", Counts, fault.Validation}
	checkKeys              = check{"keys", Counts, fault.Validation}
	checkParents           = check{"parent_keys", Counts, fault.Validation}
	checkLinks             = check{"links", Counts, fault.Validation}
	checkFrequencies       = check{"frequencies", Reaggregate, fault.Validation}
	checkValueOrder        = check{"value_order", Reaggregate, fault.Validation}
	checkFingerprint       = check{"fingerprint", Reaggregate, fault.Validation}
	checkDuckDBKeys        = check{"duckdb_keys", Full, fault.Validation}
	checkDuckDBFrequencies = check{"duckdb_frequencies", Full, fault.Validation}
	checkDuckDBFingerprint = check{"duckdb_fingerprint", Full, fault.Validation}
	checkSource            = check{"source_records", Full, fault.Validation}

	checkSourceCounts = check{"source_counts", Full, fault.Validation}
	checkControls     = check{"controls", Counts, fault.Validation}

	// allChecks is in the order of a report.
	allChecks = []check{
		checkManifests, checkFiles, checkSchemas, checkCheckpoints,
		checkRows, checkKeys, checkParents, checkLinks,
		checkFrequencies, checkValueOrder, checkFingerprint,
		checkDuckDBKeys, checkDuckDBFrequencies, checkDuckDBFingerprint,
		checkSource, checkSourceCounts, checkControls,
	}
)

// Report is the outcome of a validation.
type Report struct {
	OK          bool    `json:"ok"`
	Level       string  `json:"level"`
	Fingerprint string  `json:"fingerprint"`
	Checks      []Check `json:"checks"`
	// Controls is the comparison with official totals, where one was asked for and could be made.
	Controls *totals.Result `json:"controls,omitempty"`
}

// Check is the outcome of one check.
type Check struct {
	Name  string `json:"name"`
	Level string `json:"level"`
	OK    bool   `json:"ok"`
	// Error is the exception that a failure stands for.
	Error    fault.Kind `json:"error,omitempty"`
	Failures []string   `json:"failures"`
}

// Err lists every failure. Its kind is that of the first check that failed.
func (r *Report) Err() error {
	var kind fault.Kind
	var failures []string
	for _, c := range r.Checks {
		if kind == "" {
			kind = c.Error
		}
		for _, failure := range c.Failures {
			failures = append(failures, c.Name+": "+failure)
		}
	}
	if kind == "" {
		return nil
	}
	return fault.List(kind, "the dataset failed validation", failures,
		"Run the extract again with `resume=True` to repair damaged files, or with `overwrite=True` to start afresh.")
}

// findings gathers failures from several goroutines.
type findings struct {
	mu       sync.Mutex
	failures map[check][]string
	repeats  map[[2]string]int
	made     map[check]bool
}

// ran notes that checks were made. A report has only those, and any that failed.
func (f *findings) ran(checks ...check) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.made == nil {
		f.made = map[check]bool{}
	}
	for _, c := range checks {
		f.made[c] = true
	}
}

// maxRepeats is how many failures of one check are listed row by row for one file or table.
const maxRepeats = 10

func (f *findings) fail(c check, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failures == nil {
		f.failures = map[check][]string{}
	}
	f.failures[c] = append(f.failures[c], fmt.Sprintf(format, args...))
}

// failAt is for failures that can come once a row: past a few in one place, they are only counted.
func (f *findings) failAt(c check, place, format string, args ...any) {
	f.mu.Lock()
	if f.repeats == nil {
		f.repeats = map[[2]string]int{}
	}
	f.repeats[[2]string{c.name, place}]++
	listed := f.repeats[[2]string{c.name, place}] <= maxRepeats
	f.mu.Unlock()
	if listed {
		f.fail(c, "%s: %s", place, fmt.Sprintf(format, args...))
	}
}

// absorb records an error that is about the dataset, and returns any other.
func (f *findings) absorb(c check, err error) error {
	var typed *fault.Error
	if kind := fault.KindOf(err); !errors.As(err, &typed) || kind == fault.Cancelled || kind == fault.Internal {
		return err
	} else if kind == fault.OutputCorruption && c.level != Structural {
		f.fail(c, "not checked in full: %v", err)
		c = checkSchemas
	}
	f.fail(c, "%v", err)
	return nil
}

func (f *findings) report(level Level) *Report {
	r := &Report{OK: true, Level: level.String()}
	for _, c := range allChecks {
		failures := append([]string{}, f.failures[c]...)
		if c != checkControls { // whose failures come in the order of the user's file
			slices.Sort(failures)
			failures = slices.Compact(failures)
		}
		if !f.made[c] && len(failures) == 0 {
			continue
		}
		for key, n := range f.repeats {
			if key[0] == c.name && n > maxRepeats {
				failures = append(failures, fmt.Sprintf("%s: and %d more", key[1], n-maxRepeats))
			}
		}
		result := Check{Name: c.name, Level: c.level.String(), OK: len(failures) == 0, Failures: failures}
		if !result.OK {
			result.Error, r.OK = c.kind, false
		}
		r.Checks = append(r.Checks, result)
	}
	return r
}
