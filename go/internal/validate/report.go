package validate

import (
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/validate/totals"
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
	const remedy = "Run the extract again with `resume=True` to repair damaged files, " +
		"or with `overwrite=True` to start afresh."
	return fault.List(kind, "the dataset failed validation", failures, remedy)
}
