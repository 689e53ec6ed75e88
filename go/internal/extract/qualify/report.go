package qualify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
)

// Report holds names, counts and times, and no value of any record.
type Report struct {
	OK      bool            `json:"ok"`
	Host    version.Host    `json:"host"`
	Runtime *engine.Runtime `json:"runtime"`
	// Entities is the tree, a line for each.
	Entities []string `json:"entities"`
	Warnings []string `json:"warnings"`
	Steps    []Step   `json:"steps"`
	Text     string   `json:"text"`
}

// Step is one thing that was tried. Error is empty if it passed.
type Step struct {
	Name    string     `json:"name"`
	Seconds float64    `json:"seconds"`
	Error   fault.Kind `json:"error"`
	Detail  string     `json:"detail"`
}

func (r *Report) describe(db engine.Database) {
	r.Runtime = new(db.Runtime())
	r.Warnings = db.Warnings()
	for _, e := range db.Schema().Entities {
		indent := strings.Repeat("  ", len(e.Path())-1)
		line := fmt.Sprintf("%s%s: %d rows, %d variables", indent, e.Name, db.Rows(e), len(e.Variables))
		if e.Area {
			line += ", area"
		}
		r.Entities = append(r.Entities, line)
	}
}

func (r *Report) String() string {
	lines := []string{fmt.Sprintf("rxdb %s on %s/%s", r.Host.Version, r.Host.OS, r.Host.Arch)}
	if r.Runtime != nil {
		lines = append(lines, "RedEngine "+*r.Runtime.RedEngineVersion, "")
		for _, name := range slices.Sorted(maps.Keys(r.Runtime.Capabilities)) {
			verdict := "not probed"
			if has := r.Runtime.Capabilities[name]; has != nil {
				verdict = map[bool]string{true: "yes", false: "no"}[*has]
			}
			lines = append(lines, fmt.Sprintf("%-18s%s", name, verdict))
		}
		lines = slices.Concat(lines, []string{""}, r.Entities, r.Warnings)
	}
	lines = append(lines, "")
	for _, step := range r.Steps {
		verdict, detail := "ok", step.Detail
		if step.Error != "" {
			verdict, detail = "FAILED", string(step.Error)+": "+detail
		}
		line := fmt.Sprintf("%-7s%-44s%7.2f s  %s", verdict, step.Name, step.Seconds, detail)
		lines = append(lines, strings.TrimSpace(line))
	}
	verdict := map[bool]string{true: "Qualified.", false: "Not qualified."}[r.OK]
	return strings.Join(append(lines, "", verdict+" This report holds no record values."), "\n")
}
