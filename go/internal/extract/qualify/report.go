package qualify

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/model/schema"
)

// Report holds names, counts and times, and no value of any record.
type Report struct {
	OK      bool            `json:"ok"`
	Host    version.Host    `json:"host"`
	Runtime *engine.Runtime `json:"runtime"`
	// Entities is the tree, a line for each.
	Entities []string `json:"entities"`
	Warnings []string `json:"warnings"`
	// Fallbacks say what is done in place of each form that the engine failed.
	Fallbacks map[string]string `json:"fallbacks"`
	Steps     []Step            `json:"steps"`
	// Costs and Projection are nil unless every step before theirs passed.
	Costs      *runner.Costs `json:"costs"`
	Projection *Projection   `json:"projection"`
	Text       string        `json:"text"`
}

// Projection is the engine's work on the whole database, and its time when shared among workers.
type Projection struct {
	Programs int64   `json:"programs"`
	FreqRows int64   `json:"freq_rows"`
	Workers  int     `json:"workers"`
	Seconds  float64 `json:"seconds"`
}

func (p Projection) String() string {
	time := fmt.Sprintf("%.1f hours", p.Seconds/3600)
	switch {
	case p.Seconds < 120:
		time = fmt.Sprintf("%.0f s", math.Ceil(p.Seconds))
	case p.Seconds < 7200:
		time = fmt.Sprintf("%.0f minutes", p.Seconds/60)
	}
	return fmt.Sprintf("The whole database should take the engine about %s, with %d at work.", time, p.Workers)
}

// roughly hides a count that could tell something about a few people.
func roughly(count int64) string {
	if count < 100 {
		return "under 100"
	}
	return fmt.Sprint(count)
}

// Step is one thing that was tried. Error is empty if it passed.
type Step struct {
	Name    string     `json:"name"`
	Seconds float64    `json:"seconds"`
	Error   fault.Kind `json:"error"`
	Detail  string     `json:"detail"`
}

func (r *Report) noteFallbacks(db engine.Database) {
	r.Fallbacks = map[string]string{}
	for _, taken := range db.Fallbacks() {
		r.Fallbacks[taken.Form] = taken.Instead
	}
}

func (r *Report) describe(counted *schema.Schema) {
	for _, e := range counted.Entities {
		indent := strings.Repeat("  ", len(e.Path())-1)
		rows := fmt.Sprint(engine.CountedRows(e))
		if e.IsRecord() {
			rows = roughly(int64(engine.CountedRows(e)))
		}
		line := fmt.Sprintf("%s%s: %s rows, %d variables", indent, e.Name, rows, len(e.Variables))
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
	for _, form := range slices.Sorted(maps.Keys(r.Fallbacks)) {
		lines = append(lines, fmt.Sprintf("in place of %s: %s", form, r.Fallbacks[form]))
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
	if r.Projection != nil {
		lines = append(lines, "", r.Projection.String())
	}
	verdict := map[bool]string{true: "Qualified.", false: "Not qualified."}[r.OK]
	return strings.Join(append(lines, "", verdict+" This report holds no record values."), "\n")
}
