package binding

// #include "binding.h"
import "C"

import (
	"strings"
	"unsafe"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/freq"
)

// received collects what the engine reports during the call in progress.
var received struct {
	entities    []Entity
	variables   []Variable
	diagnostics []Diagnostic
	useRows     func(*freq.Rows) error
	decodeLabel func([]byte) string
	rows        int
	err         error
}

func labelText(label *C.char) string {
	return strings.TrimSpace(received.decodeLabel([]byte(C.GoString(label))))
}

//export redEntity
func redEntity(name, label *C.char, selectable C.int, codeVariable, labelVariable *C.char) {
	received.entities = append(received.entities, Entity{
		Name:          text(name),
		Label:         labelText(label),
		Selectable:    selectable != 0,
		CodeVariable:  text(codeVariable),
		LabelVariable: text(labelVariable),
	})
}

//export redVariable
func redVariable(name, label, alias *C.char, kind C.int, typeName *C.char) {
	received.variables = append(received.variables, Variable{
		Name:     text(name),
		Label:    labelText(label),
		Alias:    text(alias),
		Type:     int(kind),
		TypeName: text(typeName),
	})
}

//export redDiagnostic
func redDiagnostic(severity C.int, code, message *C.char, line C.int) {
	received.diagnostics = append(received.diagnostics, Diagnostic{
		Severity: Severity(severity),
		Code:     text(code),
		Message:  text(message),
		Line:     int(line),
	})
}

//export redRows
func redRows(fields *C.red_field, count, width C.int, texts *C.char, textBytes C.size_t) {
	defer fault.Recover(&received.err)
	if received.err != nil {
		return // iteration cannot be stopped
	}
	received.rows += int(count / width)
	received.err = received.useRows(&freq.Rows{
		Width:  int(width),
		Fields: unsafe.Slice((*freq.Field)(unsafe.Pointer(fields)), count),
		Text:   unsafe.Slice((*byte)(unsafe.Pointer(texts)), textBytes),
	})
}
