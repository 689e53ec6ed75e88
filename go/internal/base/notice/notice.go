// Package notice gathers warnings: each in full for the record, and in few lines for people to read.
package notice

import (
	"fmt"
	"strings"
)

// namesShown is how many subjects a line names.
const namesShown = 8

// List is the warnings of one piece of work.
type List struct {
	// All has every warning in full.
	All []string
	// Brief has one line for each kind of warning, the weightiest first.
	Brief []string
}

// Add records a warning that is shown as it is.
func (l *List) Add(warning string) {
	l.All = append(l.All, warning)
	l.Brief = append(l.Brief, warning)
}

// Group records warnings of one kind. A lone one is shown as it is, and several as the summary.
func (l *List) Group(warnings []string, summary string) {
	l.All = append(l.All, warnings...)
	if len(warnings) == 1 {
		l.Brief = append(l.Brief, warnings[0])
	} else if len(warnings) > 1 {
		l.Brief = append(l.Brief, summary)
	}
}

// Extend adds another list's warnings.
func (l *List) Extend(other List) {
	l.All = append(l.All, other.All...)
	l.Brief = append(l.Brief, other.Brief...)
}

// Some names the first few of some subjects, and counts the rest.
func Some(subjects []string) string {
	if len(subjects) <= namesShown {
		return strings.Join(subjects, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(subjects[:namesShown], ", "), len(subjects)-namesShown)
}
