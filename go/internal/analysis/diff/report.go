package diff

// Report is every difference between A and B. What is "added" is only in B, and what is "removed" only in A.
type Report struct {
	Equal bool `json:"equal"`
	// Compared is how many values were matched, by key and by variable.
	Compared int64 `json:"compared"`
	// Notes say what a reader must know first, such as that one side is a subset.
	Notes     []string `json:"notes"`
	Tables    Members  `json:"tables"`
	Variables Members  `json:"variables"`
	Labels    []Change `json:"labels"`
	Areas     []Areas  `json:"areas"`
	Counts    []Counts `json:"counts"`
	Values    []Values `json:"values"`
}

// Members is how a set of tables or of variables differs.
type Members struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []Change `json:"changed"`
}

// Change is one fact of a table or variable, on each side. It is "" on a side that lacks it.
type Change struct {
	Name  string `json:"name"`
	Field string `json:"field"`
	// Code is the value whose label changed.
	Code *string `json:"code,omitempty"`
	A    string  `json:"a"`
	B    string  `json:"b"`
}

// Areas is the full codes of one level that only one side has.
type Areas struct {
	Level   string   `json:"level"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	// Outermost names those of them that lie in no other such area: the removed, and then the added.
	Outermost [2][]Place `json:"outermost"`
}

// Place is an area's full code and its name, if it has one.
type Place struct {
	Code string `json:"code"`
	Name string `json:"name"`
}

// Counts is how the number of a table's records differs.
type Counts struct {
	Table string `json:"table"`
	A     int64  `json:"a"`
	B     int64  `json:"b"`
	// Level is the table's scope, or "" if that is the root or the sides have different ones.
	Level string `json:"level"`
	// ByArea has the records in A and in B of each area in which they are not as many.
	ByArea map[string][2]int64 `json:"by_area"`
	// Shifted is how many of those areas have records on both sides, whose values were therefore not compared.
	Shifted int               `json:"shifted"`
	Summary Summary[[2]int64] `json:"summary"`
}

// Values is how many rows have another value of one variable, or another parent.
type Values struct {
	Table string `json:"table"`
	// Variable is "" for the link to the parent, which Parent then names.
	Variable string `json:"variable"`
	Parent   string `json:"parent,omitempty"`
	Changed  int64  `json:"changed"`
	// Compared is how many of the table's rows were matched by key.
	Compared int64            `json:"compared"`
	Level    string           `json:"level"`
	ByArea   map[string]int64 `json:"by_area"`
	Summary  Summary[int64]   `json:"summary"`
	Example  string           `json:"example,omitempty"`
}

// Summary is figures by area, at the lowest level that has few enough of them to read, or else at the highest.
type Summary[T any] struct {
	Level string      `json:"level"`
	Areas []Figure[T] `json:"areas"`
}

// Figure is an area's line in a Summary.
type Figure[T any] struct {
	Place
	Rows T `json:"rows"`
}

func newReport() *Report {
	return &Report{
		Notes:     []string{},
		Tables:    newMembers(),
		Variables: newMembers(),
		Labels:    []Change{},
		Areas:     []Areas{},
		Counts:    []Counts{},
		Values:    []Values{},
	}
}

func newMembers() Members {
	return Members{Added: []string{}, Removed: []string{}, Changed: []Change{}}
}

func (m Members) size() int { return len(m.Added) + len(m.Removed) + len(m.Changed) }

func (r *Report) size() int {
	return r.Tables.size() + r.Variables.size() + len(r.Labels) + len(r.Areas) + len(r.Counts) + len(r.Values)
}
