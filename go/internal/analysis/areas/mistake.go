package areas

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine/selection"
)

// Explain improves the error for an area's name that was given in place of its code. Any other is returned as it is.
func Explain(ctx context.Context, source scan.Source, err error) error {
	unknown, ok := errors.AsType[*selection.UnknownArea](err)
	if !ok || !strings.ContainsFunc(unknown.Code, unicode.IsLetter) {
		return err
	}
	found, failure := Find(ctx, source, Request{Name: unknown.Code, Entity: unknown.Level.Reference()})
	if failure != nil || len(found) == 0 {
		return err
	}
	choices := make([]string, len(found))
	for i, area := range found {
		choices[i] = fmt.Sprintf("%q (%s)", area.Code, strings.TrimSuffix(area.Name+", "+area.Within, ", "))
	}
	return fault.New(fault.Usage, "%q is a name, and a selection takes the code of a %s: %s",
		unknown.Code, unknown.Level.Name, notice.Some(choices))
}
