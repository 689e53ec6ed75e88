package diff

import (
	"fmt"
	"slices"

	"rxdb/go/internal/analysis/scan"
)

func (c *comparison) note(format string, arguments ...any) {
	c.report.Notes = append(c.report.Notes, fmt.Sprintf(format, arguments...))
}

// noteOrigins says where a side holds, or knows, less than its census does.
func (c *comparison) noteOrigins() {
	var partial [2]bool
	for i, side := range c.sides {
		partial[i] = scan.LabelsComeWithData(side.Source)
		ds := scan.DatasetOf(scan.Stored(side.Source))
		if ds == nil {
			continue
		}
		partial[i] = ds.Manifest.Runtime.Engine == "redengine"
		if subset := ds.Subset(); subset != "" {
			c.note("%s is a subset: it was extracted only for %s, and lacks every other area.", sideNames[i], subset)
		}
		request := ds.Manifest.Request
		if len(request.Entities) > 0 || request.Variables != nil || len(ds.Manifest.Skipped) > 0 {
			c.note("%s was extracted with a choice of tables or variables, and may lack others.", sideNames[i])
		}
	}
	c.partial = slices.Contains(partial[:], true)
	if c.partial && !c.RowsOnly {
		c.note("RedEngine reveals only part of a dictionary, so only what both sides state of it was compared.")
	}
}
