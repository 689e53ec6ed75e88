package schema

import (
	"slices"
	"strconv"

	"rxdb/go/internal/model/column"
)

// Reading a stored value takes two steps. Settling gives the declared special codes their decided states,
// whichever way the files have them. Hiding then nulls the codes that only a label or the user calls missing.

// NullCode is the declared code that is read as a null of this state, or nil.
func (v *Variable) NullCode(state column.State) *float64 {
	code := v.declaredCode(state)
	if code == nil {
		return nil
	}
	decision, decided := v.decision(FormatCode(v.ValueOf(*code)))
	if decided && decision.ReadAs() == column.Valid {
		return nil
	}
	return code
}

// NoAnswers lists the values that are stored as they are, and read as null.
func (v *Variable) NoAnswers() []Decision {
	return slices.DeleteFunc(slices.Clone(v.Decisions), func(d Decision) bool {
		return d.ReadAs() == column.Valid || v.isDeclaredNull(d.Code)
	})
}

func (v *Variable) isDeclaredNull(value string) bool {
	for _, state := range column.NullStates {
		if code := v.NullCode(state); code != nil && FormatCode(v.ValueOf(*code)) == value {
			return true
		}
	}
	return false
}

// ReadsAsNull reports whether a value, as column.Values.Format writes it, is null when read.
func (v *Variable) ReadsAsNull(value string) bool {
	if decision, decided := v.decision(value); decided {
		return decision.ReadAs() != column.Valid
	}
	return v.isDeclaredNull(value)
}

// ReadsNulls reports whether any value can be null when read.
func (v *Variable) ReadsNulls() bool { return v.HasStates || len(v.NoAnswers()) > 0 }

// Recoding is one value whose state changes between storing and reading.
type Recoding struct {
	Value    string
	From, To column.State
}

// Settling lists the declared codes that are stored in one state and read in another.
func (v *Variable) Settling() (recodings []Recoding) {
	for _, state := range column.NullStates {
		code := v.declaredCode(state)
		if code == nil || !v.canHold(v.ValueOf(*code)) {
			continue
		}
		recoding := Recoding{Value: FormatCode(v.ValueOf(*code)), From: v.StateOf(*code), To: state}
		if v.NullCode(state) == nil {
			recoding.To = column.Valid
		}
		if recoding.From != recoding.To {
			recodings = append(recodings, recoding)
		}
	}
	return recodings
}

// Hiding lists the NoAnswers as recodings.
func (v *Variable) Hiding() (recodings []Recoding) {
	for _, decision := range v.NoAnswers() {
		recodings = append(recodings, Recoding{Value: decision.Code, From: column.Valid, To: decision.ReadAs()})
	}
	return recodings
}

// Restoring lists the recodings that give settled nulls their declared codes back.
func (v *Variable) Restoring() (recodings []Recoding) {
	for _, state := range column.NullStates {
		if code := v.NullCode(state); code != nil && v.canHold(*code) {
			recodings = append(recodings, Recoding{Value: FormatCode(*code), From: state, To: column.Valid})
		}
	}
	return recodings
}

// Recode returns the values with the recodings made. It leaves its argument as it is.
func Recode(values *column.Values, recodings []Recoding) *column.Values {
	if len(recodings) == 0 {
		return values
	}
	recoded := *values
	recoded.Ints = slices.Clone(values.Ints)
	recoded.Reals = slices.Clone(values.Reals)
	recoded.States = make([]column.State, values.Len())
	copy(recoded.States, values.States)
	for _, recoding := range recodings {
		recoding.apply(values, &recoded)
	}
	return &recoded
}

func (r Recoding) apply(from, to *column.Values) {
	number, _ := strconv.ParseFloat(r.Value, 64)
	for i := range from.Len() {
		switch {
		case from.State(i) != r.From:
			continue
		case r.From != column.Valid && from.Type == column.Float64:
			to.Reals[i] = number
		case r.From != column.Valid:
			to.Ints[i] = int64(number)
		case from.Type == column.Text && string(from.Text(i)) != r.Value:
			continue
		case from.Type != column.Text && from.Number(i) != number:
			continue
		}
		to.States[i] = r.To
	}
}
