// Package binding calls RedEngine's C API.
//
// The engine's callbacks carry no context and it can crash or leak, so this package
// is for worker processes only: one library, one locked thread, one call at a time.
package binding

/*
#cgo linux LDFLAGS: -ldl
#include "binding.h"
*/
import "C"

import (
	"errors"
	"strings"
	"unsafe"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/freq"
)

// Entity is an entry of the engine's flat list.
type Entity struct {
	Name, Label                 string
	Selectable                  bool
	CodeVariable, LabelVariable string
	Variables                   []Variable
}

// Variable is all that the engine tells of a stored variable.
type Variable struct {
	Name, Label, Alias string
	Type               int
	TypeName           string
}

// Severity is that of a Diagnostic. Any other value is a warning.
type Severity int

const (
	Exception Severity = iota
	CompileError
)

// Diagnostic is one message about a program.
type Diagnostic struct {
	Severity      Severity
	Code, Message string
	Line          int
}

// Load opens and initialises the engine.
func Load(path string) error {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	var library unsafe.Pointer
	problem := C.red_open_library(cPath, &library)
	if problem == nil {
		problem = C.red_start(library)
	}
	if problem != nil {
		return errors.New(text(problem))
	}
	return nil
}

// Version is the engine's description of itself.
func Version() string { return text(C.red_version()) }

// CanCloseSessions reports whether the engine can release a result.
func CanCloseSessions() bool { return bool(C.red_can_close_sessions()) }

// Dictionary is an open database.
type Dictionary struct{ handle unsafe.Pointer }

// Open returns nil if the engine refuses the database. It never says why.
func Open(path string) *Dictionary {
	// Never freed, in case the engine keeps the pointer.
	if handle := C.red_open(C.CString(path)); handle != nil {
		return &Dictionary{handle}
	}
	return nil
}

// Entities lists the entities with their variables. decode makes text of a label's bytes.
func (d *Dictionary) Entities(decode func([]byte) string) []Entity {
	received.decodeLabel = decode
	received.entities = nil
	C.red_list_entities(d.handle)
	for i := range received.entities {
		name := C.CString(received.entities[i].Name)
		received.variables = nil
		C.red_list_variables(d.handle, name)
		C.free(unsafe.Pointer(name))
		received.entities[i].Variables = received.variables
	}
	return received.entities
}

// Result holds the outputs of one program. A nil Result has none.
type Result struct{ handle unsafe.Pointer }

// Run compiles and runs a program.
func (d *Dictionary) Run(program string) (*Result, []Diagnostic) {
	cProgram := C.CString(program)
	defer C.free(unsafe.Pointer(cProgram))
	received.diagnostics = nil
	handle := C.red_run(d.handle, cProgram)
	if handle == nil {
		return nil, received.diagnostics
	}
	return &Result{handle}, received.diagnostics
}

// Output is one table of a Result.
type Output struct {
	Index int
	Name  string
	Rows  int
}

// Outputs lists the tables in the engine's order.
func (r *Result) Outputs() (outputs []Output) {
	if r == nil {
		return nil
	}
	for index := range int(C.red_output_count(r.handle)) {
		var rows C.int
		name := C.red_output_name(r.handle, C.int(index), &rows)
		outputs = append(outputs, Output{Index: index, Name: text(name), Rows: int(rows)})
	}
	return outputs
}

// Read passes an output's rows to use, which must not keep them. Without everyLabel,
// the labels of a FREQ's totals and ordinary values are left out.
func (r *Result) Read(index int, everyLabel bool, use func(*freq.Rows) error) error {
	received.useRows = use
	received.rows = 0
	received.err = nil
	announced := int(C.red_read_output(r.handle, C.int(index), C.bool(everyLabel)))
	switch {
	case announced < 0:
		return fault.New(fault.Engine, "RedEngine returned rows of an unknown layout")
	case received.err == nil && announced != received.rows:
		return fault.New(fault.Engine, "RedEngine announced %d rows and returned %d", announced, received.rows)
	}
	return received.err
}

// Close releases the outputs, where the engine can.
func (r *Result) Close() {
	if r != nil {
		C.red_close_session(r.handle)
	}
}

func text(s *C.char) string { return strings.ToValidUTF8(strings.TrimSpace(C.GoString(s)), "\uFFFD") }
