package schema

import (
	"fmt"
	"strconv"

	"rxdb/go/internal/column"
)

// Kind is a variable's logical type, in Redatam's words.
type Kind string

const (
	Integer Kind = "INTEGER"
	Real    Kind = "REAL"
	String  Kind = "STRING"
)

// Variable is one stored column.
type Variable struct {
	Name          string      `json:"name"`
	Alias         string      `json:"alias"`
	Label         string      `json:"label"`
	Group         string      `json:"group,omitempty"`
	Documentation string      `json:"documentation,omitempty"`
	Kind          Kind        `json:"type"`
	Type          column.Type `json:"data_type"`
	Decimals      int         `json:"decimals"`
	Width         int         `json:"width,omitempty"` // of text, in stored bytes, where known
	Ranges        []Range     `json:"ranges"`
	// Missing and NotApplicable are the stored special codes, where the source reveals them.
	Missing       *float64 `json:"missing"`
	NotApplicable *float64 `json:"not_applicable"`
	// HasStates says that values can be null, and that the variable has a state column.
	HasStates bool `json:"has_states"`
	// KeptCodes says that the special codes are left as valid values.
	KeptCodes bool `json:"kept_codes,omitempty"`
	Coding

	Entity *Entity `json:"-"`
}

// Coding is what a variable's values mean. RedEngine reveals it only along with the data.
type Coding struct {
	Categories []Category `json:"categories"`
	Masks      []Mask     `json:"masks,omitempty"`
}

// Category labels one code. A numeric code is written as column.Values.Format writes it.
type Category struct {
	Code  string `json:"code"`
	Label string `json:"label"`
}

// Mask is how RedEngine reported a state.
type Mask struct {
	State string `json:"state"`
	Mask  int    `json:"mask"`
	Label string `json:"label"`
}

// Range is an interval of declared values, bounds included.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// FullName is ENTITY.VARIABLE.
func (v *Variable) FullName() string { return v.Entity.Name + "." + v.Name }

// KeepingCodes returns a copy of v whose special codes are ordinary values.
func (v *Variable) KeepingCodes() *Variable {
	kept := *v
	kept.KeptCodes = true
	return &kept
}

// StateOf classifies a stored number.
func (v *Variable) StateOf(stored float64) column.State {
	switch {
	case v.KeptCodes:
	case v.NotApplicable != nil && *v.NotApplicable == stored:
		return column.NotApplicable
	case v.Missing != nil && *v.Missing == stored:
		return column.Missing
	}
	return column.Valid
}

// SpecialCode is the stored code behind a state, or nil.
func (v *Variable) SpecialCode(state column.State) *float64 {
	return [...]*float64{column.Valid: nil, column.Missing: v.Missing, column.NotApplicable: v.NotApplicable}[state]
}

// SuspectCategory returns the category of a special code that is in range and
// labelled, and so may have been declared special by mistake.
func (v *Variable) SuspectCategory(state column.State) (Category, bool) {
	code := v.SpecialCode(state)
	if code == nil || v.StateOf(*code) != state || !v.InRange(*code) {
		return Category{}, false
	}
	text := FormatCode(*code)
	for _, category := range v.Categories {
		if category.Code == text {
			return category, true
		}
	}
	return Category{}, false
}

// Warnings names the variable's suspect special codes.
func (v *Variable) Warnings() []string {
	var warnings []string
	for _, state := range []column.State{column.Missing, column.NotApplicable} {
		if category, ok := v.SuspectCategory(state); ok {
			warnings = append(warnings, fmt.Sprintf(
				"%s: code %s (%q) is declared %s and becomes null; if it is a real answer, name the variable in keep_codes",
				v.FullName(), category.Code, category.Label, column.StateNames[state]))
		}
	}
	return warnings
}

// InRange reports whether a number is among the declared values, if any are declared.
func (v *Variable) InRange(code float64) bool {
	for _, r := range v.Ranges {
		if r.Min <= code && code <= r.Max {
			return true
		}
	}
	return len(v.Ranges) == 0
}

// FormatCode writes a numeric code as Category.Code has it.
func FormatCode(code float64) string { return strconv.FormatFloat(code, 'f', -1, 64) }
