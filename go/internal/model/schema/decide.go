package schema

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
)

// Reading is what a user says of the codes' meaning.
type Reading struct {
	// AsDeclared follows the dictionary to the letter, as Redatam does: it turns both rules off.
	AsDeclared bool `json:"as_declared"`
	// KeepCodes names variables whose every code is a valid value.
	KeepCodes []string `json:"keep_codes"`
	// Missing lists further values that mean missing, by variable.
	Missing map[string][]string `json:"missing"`
}

// choice is a Reading's share for one variable.
type choice struct {
	asDeclared, keepCodes bool
	missing               []string
}

// Rule says why a code is read otherwise than it is declared.
type Rule string

const (
	OrdinaryAnswer Rule = "ordinary_answer"
	NoAnswer       Rule = "no_answer"
	UserKept       Rule = "keep_codes"
	UserMissing    Rule = "missing"
)

var reasons = map[Rule]string{
	OrdinaryAnswer: "declared missing, but in range and labelled as an answer",
	NoAnswer:       "a quantity's code whose label says that there is no answer",
	UserKept:       "kept on request",
	UserMissing:    "missing on request",
}

// Decision is the state with which one value is read, where the dictionary declares another.
type Decision struct {
	Code   string `json:"code"` // as column.Values.Format writes the value
	Label  string `json:"label"`
	State  string `json:"state"`
	Rule   Rule   `json:"rule"`
	Reason string `json:"reason"`
}

func (d Decision) String() string { return d.Subject() + " is read as " + d.State + ": " + d.Reason }

// Subject is the code, with its label if it has one.
func (d Decision) Subject() string {
	if d.Label == "" {
		return d.Code
	}
	return d.Code + ` "` + d.Label + `"`
}

// ReadAs is the state that the decision names.
func (d Decision) ReadAs() column.State {
	return column.State(slices.Index(column.StateNames[:], d.State))
}

// DecideForDatabase settles what each code means, and has the engine store the answers as values.
func (s *Schema) DecideForDatabase(reading Reading) error {
	if err := s.DecideForDataset(reading); err != nil {
		return err
	}
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			v.KeptCodes = v.choice.keepCodes
			v.KeptMissing = len(v.codesOf(OrdinaryAnswer)) > 0
		}
	}
	return nil
}

// DecideForDataset settles what each code means, however it is stored.
// What the user said of a variable when the dataset was written still holds, unless reading keeps its codes.
func (s *Schema) DecideForDataset(reading Reading) error {
	s.Reading = reading
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			v.choice = choice{asDeclared: reading.AsDeclared, missing: v.codesOf(UserMissing)}
		}
	}
	for _, name := range reading.KeepCodes {
		v, err := s.Variable(name, s.Entities)
		if err != nil {
			return err
		}
		v.choice = choice{keepCodes: true}
	}
	for _, name := range slices.Sorted(maps.Keys(reading.Missing)) {
		v, err := s.Variable(name, s.Entities)
		if err != nil {
			return err
		}
		if err := v.chooseMissing(reading.Missing[name]); err != nil {
			return err
		}
	}
	for _, e := range s.Entities {
		for _, v := range e.Variables {
			v.Decide()
		}
	}
	return nil
}

func (v *Variable) codesOf(rule Rule) (codes []string) {
	for _, decision := range v.Decisions {
		if decision.Rule == rule {
			codes = append(codes, decision.Code)
		}
	}
	return codes
}

func (v *Variable) chooseMissing(codes []string) error {
	for _, code := range codes {
		if v.Type != column.Text {
			number, err := strconv.ParseFloat(strings.TrimSpace(code), 64)
			if err != nil || !v.canHold(number) {
				const format = "`missing` gives %q for %s, which holds values of type %s"
				return fault.New(fault.Usage, format, code, v.FullName(), v.Type)
			}
			code = FormatCode(number + 0) // adding 0 drops the sign of -0
		}
		v.choice.missing = append(v.choice.missing, code)
	}
	return nil
}

// canHold reports whether a number is a value of the variable's type.
func (v *Variable) canHold(number float64) bool {
	whole := number == math.Trunc(number)
	switch v.Type {
	case column.Float64:
		return math.Abs(number) <= math.MaxFloat64
	case column.Int32:
		return whole && math.MinInt32 <= number && number <= math.MaxInt32
	}
	return whole && math.Abs(number) < math.MaxInt64
}

// Learn takes in labels that came with the data, and decides again.
func (v *Variable) Learn(coding Coding) {
	if len(coding.Categories)+len(coding.Masks) > 0 {
		v.Merge(coding)
		v.Decide()
	}
}

// Decide works out the variable's Decisions.
func (v *Variable) Decide() {
	v.Decisions = nil
	for _, code := range v.choice.missing {
		v.decide(code, column.Missing, UserMissing)
	}
	switch {
	case v.Kind == String:
	case v.choice.keepCodes || v.KeptCodes:
		v.keepSpecialCodes()
	case !v.choice.asDeclared:
		v.findOrdinaryAnswer()
		v.findNoAnswers()
	}
	slices.SortStableFunc(v.Decisions, func(a, b Decision) int { return CompareCodes(a.Code, b.Code) })
}

// decide records a decision, unless an earlier one covers the value.
func (v *Variable) decide(value string, state column.State, rule Rule) {
	if _, decided := v.decision(value); decided {
		return
	}
	v.Decisions = append(v.Decisions, Decision{
		Code:   value,
		Label:  v.Labeller().Label(value),
		State:  column.StateNames[state],
		Rule:   rule,
		Reason: reasons[rule],
	})
}

func (v *Variable) decision(value string) (Decision, bool) {
	for _, decision := range v.Decisions {
		if decision.Code == value {
			return decision, true
		}
	}
	return Decision{}, false
}

func (v *Variable) keepSpecialCodes() {
	for _, state := range column.NullStates {
		if code := v.declaredCode(state); code != nil {
			v.decide(FormatCode(v.ValueOf(*code)), column.Valid, UserKept)
		}
	}
}

// findOrdinaryAnswer overrules a missing code that is in range and labelled as an answer.
// A not-applicable code is always followed.
func (v *Variable) findOrdinaryAnswer() {
	code := v.declaredCode(column.Missing)
	if code == nil || !v.InRange(*code) {
		return
	}
	for _, category := range v.Categories {
		labelled := category.Code == FormatCode(*code) && category.Label != category.Code
		if labelled && stateOfLabel(category.Label) == column.Valid {
			v.decide(FormatCode(v.ValueOf(*code)), column.Valid, OrdinaryAnswer)
		}
	}
}

// findNoAnswers finds a quantity's undeclared codes for non-response. Among categories, it is one more category.
func (v *Variable) findNoAnswers() {
	if v.Categorical() {
		return
	}
	for i, labelled := range v.ValueLabels() {
		code, _ := strconv.ParseFloat(v.Categories[i].Code, 64)
		state := stateOfLabel(labelled.Label)
		if state != column.Valid && v.declaredState(code) == column.Valid {
			v.decide(labelled.Code, state, NoAnswer)
		}
	}
}
