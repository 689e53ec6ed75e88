package plan

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/model/schema"
)

func (p *Plan) warn(ofSource []string) {
	entities := make([]*schema.Entity, len(p.Tables))
	for i, t := range p.Tables {
		entities[i] = t.Entity
	}
	p.Warnings = schema.WarnOfNonAreas(entities)
	p.warnOfSkipped()
	if len(p.LeftOut) > 0 {
		p.Warnings.Add("left out, as they are not within the selected areas: " + strings.Join(p.LeftOut, ", "))
	}
	p.warnOfWeights()
	others := slices.DeleteFunc(slices.Clone(ofSource), func(warning string) bool {
		return slices.Contains(p.Warnings.All, "skipped "+warning)
	})
	if len(others) > 0 {
		const format = "the source has %d warnings, which the manifest lists. The first: %s"
		p.Warnings.Group(others, fmt.Sprintf(format, len(others), others[0]))
	}
}

func (p *Plan) warnOfSkipped() {
	var warnings, subjects []string
	skippedEntities := map[string]bool{}
	for _, problem := range p.Skipped {
		warnings = append(warnings, "skipped "+problem.String())
		switch {
		case problem.Variable == "":
			skippedEntities[problem.Entity] = true
			subjects = append(subjects, "all of "+problem.Entity)
		case !skippedEntities[problem.Entity]:
			subjects = append(subjects, problem.Entity+"."+problem.Variable)
		}
	}
	p.Warnings.Group(warnings, "skipped, as they cannot be read: "+notice.Some(subjects)+". The manifest says why")
}

func (p *Plan) warnOfWeights() {
	for _, t := range p.Tables {
		weight := t.Entity.VariableNamed(t.Entity.WeightVariable)
		if weight == nil {
			continue
		}
		const format = "%s is weighted by %s: its rows count the sample, not the population"
		warning := fmt.Sprintf(format, t.Entity.Name, weight.Name)
		if !slices.ContainsFunc(t.Variables, func(v *schema.Variable) bool { return v.Name == weight.Name }) {
			warning += ". This dataset lacks that variable, so its tabulations are unweighted"
		}
		p.Warnings.Add(warning)
	}
}
