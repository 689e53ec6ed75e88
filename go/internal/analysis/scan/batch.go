package scan

import (
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Form says how much of a variable's meaning is wanted.
type Form int

const (
	// Nulls has the right nulls, but may not tell missing from not applicable. It is the quickest.
	Nulls Form = iota
	// States has each null's state.
	States
	// NoAnswerCodes is States, but with the variable's NoAnswers left as values, so that they stay apart.
	NoAnswerCodes
)

// Batch is consecutive rows. Every reader gets its values here, so that all give a code the same meaning.
type Batch struct {
	scan   *Scan
	stored storedBatch
}

// Len is the number of rows.
func (b Batch) Len() int { return b.stored.Len() }

// Column fills into, which is good until the next call.
func (b Batch) Column(c layout.Column, form Form, into *column.Vector) error {
	if c.Generated() {
		return b.stored.Column(c, false, into)
	}
	v := b.scan.Variable(c.Variable)
	recodings := v.Settling()
	needsStates := form != Nulls || len(recodings) > 0
	if err := b.stored.Column(c, needsStates, into); err != nil {
		return err
	}
	if form != NoAnswerCodes {
		recodings = append(recodings, v.Hiding()...)
	}
	into.Values = schema.Recode(into.Values, recodings)
	return nil
}
