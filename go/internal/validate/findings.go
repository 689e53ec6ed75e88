package validate

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"rxdb/go/internal/base/fault"
)

// maxRepeats is how many failures of one check are listed row by row for one file or table.
const maxRepeats = 10

// findings gathers the outcome of checks from several goroutines.
type findings struct {
	mu       sync.Mutex
	outcomes map[check]*outcome
}

// outcome is what one check found.
type outcome struct {
	failures []string
	// repeats counts the row-by-row failures in each file or table.
	repeats map[string]int
}

// outcomeOf notes that a check ran. The caller holds the lock.
func (f *findings) outcomeOf(c check) *outcome {
	if f.outcomes == nil {
		f.outcomes = map[check]*outcome{}
	}
	if f.outcomes[c] == nil {
		f.outcomes[c] = &outcome{repeats: map[string]int{}}
	}
	return f.outcomes[c]
}

// ran notes that checks were made. A report has only those, and any that failed.
func (f *findings) ran(checks ...check) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range checks {
		f.outcomeOf(c)
	}
}

func (f *findings) fail(c check, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	o := f.outcomeOf(c)
	o.failures = append(o.failures, fmt.Sprintf(format, args...))
}

// failAt is for failures that can come once a row: past a few in one place, they are only counted.
func (f *findings) failAt(c check, place, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	o := f.outcomeOf(c)
	o.repeats[place]++
	if o.repeats[place] <= maxRepeats {
		o.failures = append(o.failures, place+": "+fmt.Sprintf(format, args...))
	}
}

func (f *findings) hasFailed(c check) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.outcomes[c] != nil && len(f.outcomes[c].failures) > 0
}

// absorb records an error that is about the dataset, and returns any other.
func (f *findings) absorb(c check, err error) error {
	kind := fault.KindOf(err)
	if err == nil || kind == fault.Cancelled || kind == fault.Internal {
		return err
	}
	if kind == fault.OutputCorruption && c.level != Structural {
		f.fail(c, "not checked in full: %v", err)
		f.fail(checkSchemas, "%v", err)
		return nil
	}
	f.fail(c, "%v", err)
	return nil
}

func (f *findings) report(level Level) *Report {
	r := &Report{OK: true, Level: level.String()}
	for _, c := range allChecks {
		o := f.outcomes[c]
		if o == nil {
			continue
		}
		result := Check{Name: c.name, Level: c.level.String(), OK: len(o.failures) == 0, Failures: o.list(c)}
		if !result.OK {
			result.Error = c.kind
			r.OK = false
		}
		r.Checks = append(r.Checks, result)
	}
	return r
}

// list puts the failures in an order that does not depend on the goroutines.
func (o *outcome) list(c check) []string {
	failures := append([]string{}, o.failures...)
	if c != checkControls { // whose failures come in the order of the user's file
		slices.Sort(failures)
		failures = slices.Compact(failures)
	}
	for _, place := range slices.Sorted(maps.Keys(o.repeats)) {
		if unlisted := o.repeats[place] - maxRepeats; unlisted > 0 {
			failures = append(failures, fmt.Sprintf("%s: and %d more", place, unlisted))
		}
	}
	return failures
}
