package output

import (
	"slices"
	"strings"
	"testing"
)

func TestAWarningNamesAFewColumnsAndItsNoteAll(t *testing.T) {
	var outcome Outcome
	for _, column := range strings.Split("ABCDEFGHIJA", "") {
		outcome.Note(column, "cut")
	}
	outcome.Note("B", "rounded")
	if want := []string{"cut: A, B, C, D, E, F, G, H, I, J", "rounded: B"}; !slices.Equal(outcome.Notes, want) {
		t.Errorf("notes are %q", outcome.Notes)
	}
	want := []string{"cut: A, B, C, D, E, F, G, H and 2 more", "rounded: B"}
	if !slices.Equal(outcome.Warnings, want) {
		t.Errorf("warnings are %q", outcome.Warnings)
	}
}
