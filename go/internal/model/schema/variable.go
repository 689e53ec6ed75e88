package schema

import (
	"math"
	"strconv"

	"rxdb/go/internal/model/column"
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
	// StoredBits is the size of one value in the source, where that is known.
	StoredBits int     `json:"-"`
	Ranges     []Range `json:"ranges"`
	// Missing and NotApplicable are the stored special codes, where the source reveals them.
	Missing       *float64 `json:"missing"`
	NotApplicable *float64 `json:"not_applicable"`
	// CodeDecimals is how many decimals are implied in those codes, where a fixed-point variable has them unscaled.
	CodeDecimals int `json:"code_decimals,omitempty"`
	// HasStates says that stored values can be null, and that the variable has a state column.
	HasStates bool `json:"has_states"`
	// KeptCodes says that both special codes are stored as valid values, and KeptMissing that the missing code is.
	KeptCodes   bool `json:"kept_codes,omitempty"`
	KeptMissing bool `json:"kept_missing,omitempty"`
	// Decisions are the codes that are read otherwise than the dictionary declares.
	Decisions []Decision `json:"decisions,omitempty"`
	// Expression is what the user defined the variable as. No stored variable has one.
	Expression string `json:"expression,omitempty"`
	// Boolean says that a defined variable's 1 and 0 are true and false.
	Boolean bool `json:"-"`
	Coding

	Entity *Entity `json:"-"`
	choice choice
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
	kept.KeptMissing = false
	kept.Decide()
	return &kept
}

// StoredLike returns a copy of v that an engine decodes as it did for a dataset's variable.
func (v *Variable) StoredLike(written *Variable) *Variable {
	like := *v
	like.KeptCodes = written.KeptCodes
	like.KeptMissing = written.KeptMissing
	return &like
}

// StateOf is the state with which a code is stored.
func (v *Variable) StateOf(code float64) column.State {
	state := v.declaredState(code)
	keptAsMissing := v.KeptMissing && state == column.Missing
	if v.KeptCodes || keptAsMissing {
		return column.Valid
	}
	return state
}

// declaredState is Redatam's own reading of a code.
func (v *Variable) declaredState(code float64) column.State {
	switch {
	case v.NotApplicable != nil && *v.NotApplicable == code:
		return column.NotApplicable
	case v.Missing != nil && *v.Missing == code:
		return column.Missing
	}
	return column.Valid
}

// declaredCode is the code that the dictionary declares for a state, or nil.
func (v *Variable) declaredCode(state column.State) *float64 {
	code := v.Missing
	if state == column.NotApplicable {
		code = v.NotApplicable
	}
	if code == nil || v.declaredState(*code) != state {
		return nil
	}
	return code
}

// ValueOf is the value that a code of the dictionary stands for.
func (v *Variable) ValueOf(code float64) float64 { return code / math.Pow10(v.CodeDecimals) }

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
