package lookup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/notice"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/scan"
)

// Explain improves the error for an area's name that was given in place of its code. Any other is returned as it is.
func Explain(ctx context.Context, source scan.Source, err error) error {
	unknown, ok := errors.AsType[*plan.UnknownArea](err)
	if !ok || !strings.ContainsFunc(unknown.Code, unicode.IsLetter) {
		return err
	}
	found, failure := Areas(ctx, source, Request{Name: unknown.Code, Entity: unknown.Level.Reference()})
	if failure != nil || len(found) == 0 {
		return err
	}
	choices := make([]string, len(found))
	for i, area := range found {
		choices[i] = fmt.Sprintf("%q (%s)", area.Code, strings.TrimSuffix(area.Name+", "+area.Within, ", "))
	}
	return fault.New(fault.Usage, "%q is a name, and a selection takes the code of a %s: %s", unknown.Code, unknown.Level.Name, notice.Some(choices))
}
