package fallback

import "math"

// ObservedWidth is the most variables that anyone has been seen to put beside an ID.
const ObservedWidth = 5

// observedRecords is the largest NUMBER that anyone has seen.
const observedRecords = 6992

// Style says how programs are written and run. With every step taken it is the floor:
// only what people have been seen to run on the real engine.
type Style struct {
	FreshProcess, OneProcess, OpenSessions bool
	TopCodeOrder, CodeOrder, StoredCodes   bool
	StoredCounts, AtScope                  bool
	// The most tables in a program, variables in a table and records in a selection.
	MaxTables, MaxWidth, MaxRecords int
}

// Boldest uses every form that saves work.
func Boldest() Style {
	return Style{MaxTables: math.MaxInt32, MaxWidth: math.MaxInt32, MaxRecords: math.MaxInt32}
}

// Step gives up one unobserved form.
type Step struct {
	// Form names what is given up, and Instead says what is done in its place.
	Form, Instead string
	// Suspect reports whether the form could cause an error. If it is nil, it could cause any.
	Suspect func(error) bool
	apply   func(*Style)
	// curesChance marks a step that also gets past a failure that has no cause in the form.
	curesChance bool
}

// Only restricts a step to the errors that its form could cause.
func (s Step) Only(suspect func(error) bool) Step {
	s.Suspect = suspect
	return s
}

// The steps that need no amount.
var (
	FreshProcess = Step{
		Form: "process_reuse", Instead: "a new process for each program",
		apply: func(s *Style) { s.FreshProcess = true }, curesChance: true,
	}
	OneProcess = Step{
		Form: "several_processes", Instead: "one process at a time",
		apply: func(s *Style) { s.OneProcess = true },
	}
	OpenSessions = Step{
		Form: "session_close", Instead: "memory is freed by replacing workers",
		apply: func(s *Style) { s.OpenSessions = true },
	}
	TopCodeOrder = Step{
		Form: "number_root", Instead: "top-level areas are in the order of their codes",
		apply: func(s *Style) { s.TopCodeOrder = true },
	}
	CodeOrder = Step{
		Form: "area_numbers", Instead: "areas are in the order of their codes",
		apply: func(s *Style) { s.CodeOrder = true },
	}
	StoredCodes = Step{
		Form: "cmpcode", Instead: "codes are composed from each level's code variable",
		apply: func(s *Style) { s.StoredCodes = true },
	}
	StoredCounts = Step{
		Form: "wide_define", Instead: "records are counted by a stored variable",
		apply: func(s *Style) { s.StoredCounts = true },
	}
	AtScope = Step{
		Form: "number_restarts", Instead: "records are selected by the areas that they are numbered in",
		apply: func(s *Style) { s.AtScope = true },
	}
)

// NarrowerTables follows a table of so many variables that failed.
func NarrowerTables(width int) Step {
	return Step{
		Form: "wide_tables", Instead: "fewer variables in a table",
		apply: func(s *Style) { s.MaxWidth = min(s.MaxWidth, width-1, ObservedWidth) },
	}
}

// FewerTables halves a program of so many tables.
func FewerTables(tables int) Step {
	return Step{
		Form: "several_tables", Instead: "fewer tables in a program",
		apply: func(s *Style) { s.MaxTables = min(s.MaxTables, (tables+1)/2) },
	}
}

// SmallerAreas follows a selection of so many records that worked only in pieces.
// A size that the engine is known to manage was not the cause, so it says nothing of other areas.
func SmallerAreas(records int) Step {
	return Step{
		Form: "large_selection", Instead: "an area that fails is read one level down",
		apply: func(s *Style) {
			if records > observedRecords {
				s.MaxRecords = min(s.MaxRecords, records-1)
			}
		},
	}
}
