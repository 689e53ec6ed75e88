// Package column holds the in-memory form of a column, shared by engines, files and streams.
package column

import (
	"bytes"
	"cmp"
	"strconv"
)

// Type is a column's physical type.
type Type string

const (
	Int32   Type = "int32"
	Int64   Type = "int64"
	Float64 Type = "float64"
	Text    Type = "text"
)

// State says whether a value is there and, if not, why.
type State uint8

const (
	Valid State = iota
	Missing
	NotApplicable
)

// StateNames is indexed by State.
var StateNames = [3]string{"valid", "missing", "not_applicable"}

// NullStates are the reasons why a value can be null.
var NullStates = [2]State{Missing, NotApplicable}

// Values is a list of values of one type. An entry whose state is not Valid
// still has a slot, whose content means nothing.
type Values struct {
	Type   Type
	Ints   []int64   // Int32 and Int64
	Reals  []float64 // Float64
	Ends   []uint32  // Text: where each entry ends in Bytes
	Bytes  []byte    // Text: UTF-8, end to end
	States []State   // empty when every entry is valid
}

// Reset empties the list and keeps its memory.
func (v *Values) Reset(t Type) {
	v.Type = t
	v.Ints = v.Ints[:0]
	v.Reals = v.Reals[:0]
	v.Ends = v.Ends[:0]
	v.Bytes = v.Bytes[:0]
	v.States = v.States[:0]
}

// Len is the number of entries.
func (v *Values) Len() int { return len(v.Ints) + len(v.Reals) + len(v.Ends) }

// State is the state of entry i.
func (v *Values) State(i int) State {
	if i >= len(v.States) {
		return Valid
	}
	return v.States[i]
}

// SetState sets the state of an entry that exists.
func (v *Values) SetState(i int, state State) {
	if state == Valid && i >= len(v.States) {
		return
	}
	v.States = append(v.States, make([]State, v.Len()-len(v.States))...)
	v.States[i] = state
}

// Text is entry i of a Text list. The result aliases the list.
func (v *Values) Text(i int) []byte {
	if i == 0 {
		return v.Bytes[:v.Ends[0]]
	}
	return v.Bytes[v.Ends[i-1]:v.Ends[i]]
}

// AppendText adds a valid entry to a Text list.
func (v *Values) AppendText(text []byte) {
	v.Bytes = append(v.Bytes, text...)
	v.EndText()
}

// EndText makes an entry of what was appended to Bytes since the last one.
func (v *Values) EndText() { v.Ends = append(v.Ends, uint32(len(v.Bytes))) }

// AppendNull adds an entry that has no value.
func (v *Values) AppendNull(state State) {
	switch v.Type {
	case Text:
		v.EndText()
	case Float64:
		v.Reals = append(v.Reals, 0)
	default:
		v.Ints = append(v.Ints, 0)
	}
	v.SetState(v.Len()-1, state)
}

// AppendFrom copies entry i of a list of the same type.
func (v *Values) AppendFrom(from *Values, i int) {
	switch v.Type {
	case Text:
		v.AppendText(from.Text(i))
	case Float64:
		v.Reals = append(v.Reals, from.Reals[i])
	default:
		v.Ints = append(v.Ints, from.Ints[i])
	}
	v.SetState(v.Len()-1, from.State(i))
}

// AppendAll copies every entry of a list of the same type.
func (v *Values) AppendAll(from *Values) { v.appendRows(from, Span{Hi: from.Len()}) }

// Number is entry i of a numeric list.
func (v *Values) Number(i int) float64 {
	if v.Type == Float64 {
		return v.Reals[i]
	}
	return float64(v.Ints[i])
}

// Compare orders entry i against entry j of a list of the same type: values, then missing, then not applicable.
func (v *Values) Compare(i int, other *Values, j int) int {
	state, otherState := v.State(i), other.State(j)
	switch {
	case state != Valid || otherState != Valid:
		return cmp.Compare(state, otherState)
	case v.Type == Text:
		return bytes.Compare(v.Text(i), other.Text(j))
	case v.Type == Float64:
		return cmp.Compare(v.Reals[i], other.Reals[j])
	}
	return cmp.Compare(v.Ints[i], other.Ints[j])
}

// Format writes the value of entry i as a codebook writes a code.
func (v *Values) Format(i int) string {
	switch v.Type {
	case Text:
		return string(v.Text(i))
	case Float64:
		return strconv.FormatFloat(v.Reals[i]+0, 'f', -1, 64) // adding 0 drops the sign of -0
	}
	return strconv.FormatInt(v.Ints[i], 10)
}

// Describe shows entry i in a message: its value, or else its state.
func (v *Values) Describe(i int) string {
	switch {
	case v.State(i) != Valid:
		return StateNames[v.State(i)]
	case v.Type == Text:
		return strconv.Quote(v.Format(i))
	}
	return v.Format(i)
}
