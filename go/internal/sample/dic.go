package sample

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// legacyText encodes as Windows-1252, which holds every letter that the sample uses.
func legacyText(s string) []byte {
	encoded, _ := charmap.Windows1252.NewEncoder().Bytes([]byte(s))
	return encoded
}

type dicWriter []byte

func (w *dicWriter) zeros(n int)  { *w = append(*w, make([]byte, n)...) }
func (w *dicWriter) number(n int) { *w = binary.LittleEndian.AppendUint16(*w, uint16(n)) }

func (w *dicWriter) strings(values ...string) {
	for _, s := range values {
		encoded := legacyText(s)
		w.number(len(encoded))
		*w = append(*w, encoded...)
	}
}

func binaryDictionary() []byte {
	w := dicWriter{2, 5, 0, 0}
	w.zeros(1029)
	w.strings(title)
	w = append(w, dictionaryDate+dictionaryDate...)
	w.strings("", "")
	w.entity(entities(), "")
	w.number(0)
	return w
}

func (w *dicWriter) entity(chain []entity, parent string) {
	e := chain[0]
	code, name := e.areaVariables()
	w.strings(e.name, parent, e.label, `.\`+e.pointerFile())
	w.number(0)
	w.strings(code, name, "")
	w.zeros(5)
	w.number(len(e.variables))
	w.number(0)
	selectable := min(e.codeStep, 1)
	w.number(selectable)
	w.zeros(16)
	w.strings("", "") // weight, alias
	w.zeros(4)
	for _, v := range e.variables {
		w.variable(e, v)
	}
	if len(chain) > 1 {
		w.strings(chain[1].name)
		w.entity(chain[1:], e.name)
	}
	w.strings("")
}

func (w *dicWriter) variable(e entity, v variable) {
	logical, stored, size := v.storage()
	var span, attributes string
	if v.textWidth == 0 {
		span = fmt.Sprintf("%d TO %d", v.min, v.max)
		attributes = fmt.Sprintf(" MISSING %d NOTAPPLICABLE %d", v.missing(), v.notApplicable())
	}
	if v.alias != "" {
		attributes += " ALIAS " + v.alias
	}
	var labels strings.Builder
	for i, label := range v.categories {
		fmt.Fprintf(&labels, "%d %s\t", int(v.min)+i, label)
	}
	declaration := fmt.Sprintf(`DATASET %s '.\%s' SIZE %d`, stored, e.columnFile(v), size)
	w.strings(v.name, declaration, "", span, logical, labels.String(), v.label, attributes)
	w.number(0)
	w.strings("") // documentation
	w.zeros(18)
}
