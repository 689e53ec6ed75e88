package schema

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/notice"
)

// WarnOfNonAreas names the selectable entities that hold records. That decides their keys, and their descendants'.
func WarnOfNonAreas(entities []*Entity) (l notice.List) {
	for _, e := range entities {
		if e.NotAreaBecause == "" {
			continue
		}
		const format = "%s is selectable but is not treated as an area, as %s. " +
			"It has no full codes, and the keys from there down count within %s"
		warning := fmt.Sprintf(format, e.Name, e.NotAreaBecause, e.Scope().Name)
		if e.Parent.NotAreaBecause == "" {
			l.Add(warning)
		} else {
			l.All = append(l.All, warning) // it follows from its parent's
		}
	}
	return l
}

// WarnOfDecisions says in one line which codes the two rules read otherwise than they are declared.
func WarnOfDecisions(variables []*Variable) (l notice.List) {
	var answers, noAnswers []string
	for _, v := range variables {
		for _, d := range v.Decisions {
			subject := fmt.Sprintf("%s %s %q", v.FullName(), d.Code, d.Label)
			l.All = append(l.All, v.FullName()+" "+d.String())
			switch d.Rule {
			case OrdinaryAnswer:
				answers = append(answers, subject)
			case NoAnswer:
				noAnswers = append(noAnswers, v.FullName())
			}
		}
	}
	var clauses []string
	if len(answers) > 0 {
		clauses = append(clauses, "kept as answers, though declared missing: "+notice.Some(answers))
	}
	if len(noAnswers) > 0 {
		names := notice.Some(slices.Compact(noAnswers))
		clauses = append(clauses, "read as null, being labelled as no answer: codes of "+names)
	}
	if len(clauses) > 0 {
		l.Brief = []string{strings.Join(clauses, "; ") + ". `as_declared=True` follows the dictionary instead"}
	}
	return l
}
