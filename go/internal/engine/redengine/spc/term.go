// Package spc writes programs in RedEngine's query language.
//
// It emits only statements that are known to run, and text from users or
// databases can never change a program's structure.
package spc

import "rxdb/go/internal/model/schema"

type termKind uint8

const (
	stored termKind = iota
	constant
	number
	cmpcode
)

// Term is one dimension of a table: a stored variable, or one that the program defines.
type Term struct {
	kind termKind
	// owner computes the value, and entity carries it. They differ when it is inherited.
	owner, entity *schema.Entity
	scope         *schema.Entity
	variable      *schema.Variable
	amount        int
}

// Stored is a variable of the database.
func Stored(v *schema.Variable) Term {
	return Term{kind: stored, owner: v.Entity, entity: v.Entity, variable: v}
}

// Constant has the same value for every record of e, so its frequency is a count.
func Constant(e *schema.Entity, value int) Term {
	return Term{kind: constant, owner: e, entity: e, amount: value}
}

// Number counts the records of e from 1 within each row of scope.
func Number(e, scope *schema.Entity) Term {
	return Term{kind: number, owner: e, entity: e, scope: scope}
}

// Cmpcode gives each record of e the full code of its area, cut to size characters.
func Cmpcode(e, area *schema.Entity, size int) Term {
	return Term{kind: cmpcode, owner: e, entity: e, scope: area, amount: size}
}

// InheritedBy copies a defined term to a descendant. The copy always reads from the
// term's owner, because passing a value down in steps silently gives nulls on engine 1.1.
func (t Term) InheritedBy(e *schema.Entity) Term {
	t.entity = e
	return t
}

// Kind is the logical type of the term's values.
func (t Term) Kind() schema.Kind {
	switch t.kind {
	case stored:
		return t.variable.Kind
	case cmpcode:
		return schema.String
	}
	return schema.Integer
}

// Tabulation asks the engine for one table: a FREQ of its terms, or the AVERAGE of its only one.
type Tabulation struct {
	Terms   []Term
	Average bool
}

// Freq asks for the terms' joint frequencies.
func Freq(terms ...Term) Tabulation { return Tabulation{Terms: terms} }

// Average asks for the mean of a variable.
func Average(v *schema.Variable) Tabulation {
	return Tabulation{Terms: []Term{Stored(v)}, Average: true}
}

// Selection is one area. The zero value is the whole database.
type Selection struct {
	Entity, Code string
}

func (s Selection) String() string {
	if s.Entity == "" {
		return "the whole database"
	}
	return s.Entity + " " + s.Code
}
