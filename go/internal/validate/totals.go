package validate

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/validate/totals"
)

// checkTotals compares the counts by area with official totals. It returns nil if none were given,
// or if the dataset is too damaged to be counted.
func (r *run) checkTotals(ctx context.Context, request totals.Request) (*totals.Result, error) {
	if request.Path == "" {
		return nil, nil
	}
	r.ran(checkControls)
	var result *totals.Result
	sealed, err := dataset.Load(r.Dir)
	if err == nil {
		result, err = totals.Compare(ctx, sealed, request)
	}
	if fault.KindOf(err) == fault.OutputCorruption {
		r.fail(checkControls, "not compared: %v", err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, failure := range result.Failures() {
		r.fail(checkControls, "%s", failure)
	}
	return result, nil
}
