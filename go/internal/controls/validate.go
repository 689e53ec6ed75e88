package controls

import (
	"context"

	"rxdb/go/internal/dataset"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/validate"
)

// Report is a validation with the comparison as its last check.
type Report struct {
	*validate.Report
	// Controls is nil where the dataset is too damaged to be counted.
	Controls *Result `json:"controls"`
}

// Validate compares first, so that a file of totals that cannot be used is refused before the long work.
func Validate(ctx context.Context, path string, options validate.Options, request Request) (*Report, error) {
	report := &Report{}
	check := validate.Check{Name: "controls", Level: validate.Counts.String(), Failures: []string{}}
	d, err := dataset.Load(path)
	if err == nil {
		report.Controls, err = Compare(ctx, d, request)
	}
	switch {
	case err == nil:
		check.Failures = append(check.Failures, report.Controls.Failures()...)
	case fault.KindOf(err) == fault.OutputCorruption:
		check.Failures = []string{"not compared: " + err.Error()}
	default:
		return nil, err
	}
	if report.Report, err = validate.Run(ctx, path, options); err != nil {
		return nil, err
	}
	if check.OK = len(check.Failures) == 0; !check.OK {
		check.Error, report.OK = fault.Validation, false
	}
	report.Checks = append(report.Checks, check)
	return report, nil
}
