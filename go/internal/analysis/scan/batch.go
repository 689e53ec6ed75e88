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

// Batch is some rows, in order. Every reader gets its values here, so that all give a code the same meaning.
type Batch interface {
	Len() int
	// Column fills into, which is good until the next call.
	Column(c layout.Column, form Form, into *column.Vector) error
	// Keep drops all but some rows, which ascend. It takes over the slice, which is not nil.
	Keep(rows []uint32)
}

// readBatch is stored rows, with their codes' meaning.
type readBatch struct {
	scan   *Scan
	stored storedBatch
	// kept is nil until some rows are dropped.
	kept  []uint32
	whole column.Vector
}

func (b *readBatch) Len() int {
	if b.kept != nil {
		return len(b.kept)
	}
	return b.stored.Len()
}

func (b *readBatch) Keep(rows []uint32) {
	if b.kept == nil {
		b.kept = rows
		return
	}
	for i, row := range rows {
		b.kept[i] = b.kept[row]
	}
	b.kept = b.kept[:len(rows)]
}

func (b *readBatch) Column(c layout.Column, form Form, into *column.Vector) error {
	if b.kept == nil {
		return b.read(c, form, into)
	}
	if err := b.read(c, form, &b.whole); err != nil {
		return err
	}
	into.Gather(&b.whole, b.kept)
	return nil
}

func (b *readBatch) read(c layout.Column, form Form, into *column.Vector) error {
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
