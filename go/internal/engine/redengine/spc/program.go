package spc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"rxdb/go/internal/base/fault"
)

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Writer writes programs whose generated names collide with none of a database's.
// It never uses a name twice, since an engine may remember definitions.
type Writer struct {
	prefix string
	names  atomic.Int64
}

// NewWriter takes every name and alias in the database.
func NewWriter(taken []string) *Writer {
	// Generated names are the prefix and a number, within the ten characters known to be safe.
	const firstNumber = 35 // Z in base 36
	for number := int64(firstNumber); ; number++ {
		prefix := "Z" + strings.ToUpper(strconv.FormatInt(number, 36)) + "X"
		collides := func(name string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }
		if !slices.ContainsFunc(taken, collides) {
			return &Writer{prefix: prefix}
		}
	}
}

// Program writes the tables, in order, under one selection.
func (w *Writer) Program(selection Selection, tables ...Tabulation) (string, error) {
	p := program{writer: w, defined: map[Term]string{}}
	if selection.Entity != "" {
		p.line("RUNDEF %s", p.newName())
		p.line("SELECTION %s == %s", p.name(selection.Entity), p.quoted(selection))
	}
	// Every known program has all its definitions before its first table.
	dimensions := make([]string, len(tables))
	for i, table := range tables {
		references := make([]string, len(table.Terms))
		for j, term := range table.Terms {
			references[j] = p.reference(term)
		}
		dimensions[i] = strings.Join(references, " BY ")
	}
	for i, table := range tables {
		if table.Average {
			p.line("TABLE %s AS AVERAGE OF %s", p.newName(), dimensions[i])
		} else {
			p.line("FREQ %s", dimensions[i])
		}
	}
	return p.text.String(), p.err
}

type program struct {
	text    strings.Builder
	writer  *Writer
	defined map[Term]string
	err     error
}

func (p *program) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *program) newName() string {
	return p.writer.prefix + strings.ToUpper(strconv.FormatInt(p.writer.names.Add(1), 36))
}

func (p *program) name(name string) string {
	if !Nameable(name) {
		p.err = fault.New(fault.SPCCompile, "the name %q cannot be written in a RedEngine program", name)
	}
	return name
}

// Nameable reports whether a name can stand in a program.
func Nameable(name string) bool { return identifier.MatchString(name) }

// Quotable reports whether a code needs no escaping, for which the engine's rules are unpublished.
func Quotable(code string) bool {
	return !strings.ContainsFunc(code, func(r rune) bool { return r == '"' || r == '\\' || !unicode.IsPrint(r) })
}

func (p *program) quoted(selection Selection) string {
	if !Quotable(selection.Code) {
		p.err = fault.New(fault.SPCCompile, "the code %q of %s cannot be written in a RedEngine program",
			selection.Code, selection.Entity)
	}
	return `"` + selection.Code + `"`
}

// reference returns ENTITY.NAME, and defines the term at its first use.
func (p *program) reference(t Term) string {
	if t.kind == stored {
		return p.name(t.entity.Name) + "." + p.name(t.variable.Name)
	}
	if _, known := p.defined[t]; !known {
		expression := p.expression(t)
		p.defined[t] = p.name(t.entity.Name) + "." + p.newName()
		p.line("DEFINE %s AS %s", p.defined[t], expression)
	}
	return p.defined[t]
}

func (p *program) expression(t Term) string {
	switch {
	case t.entity != t.owner:
		return p.reference(t.InheritedBy(t.owner))
	case t.kind == number:
		return "NUMBER " + p.name(t.scope.Name)
	case t.kind == cmpcode:
		return fmt.Sprintf("%s@cmpcode TYPE STRING SIZE %d", p.name(t.scope.Name), t.amount)
	}
	return fmt.Sprintf("%d TYPE INTEGER", t.amount)
}
