package sample

import (
	"bytes"
	"encoding/xml"
	"fmt"
)

const dictionaryDate = "20220518"

type xmlWriter struct{ bytes.Buffer }

func (w *xmlWriter) group(tag string, content func()) {
	fmt.Fprintf(w, "<%s>\n", tag)
	content()
	fmt.Fprintf(w, "</%s>\n", tag)
}

// leaf writes an element, unless its value is empty.
func (w *xmlWriter) leaf(tag string, value any) {
	if text := fmt.Sprint(value); text != "" {
		fmt.Fprintf(w, "<%s>", tag)
		_ = xml.EscapeText(w, []byte(text)) // a buffer cannot fail
		fmt.Fprintf(w, "</%s>\n", tag)
	}
}

func xmlDictionary() []byte {
	var w xmlWriter
	w.WriteString(xml.Header)
	w.group("redDictionary_XML", func() {
		w.group("general", func() {
			w.leaf("typeType", "DICX")
			w.leaf("name", title)
			w.leaf("created", dictionaryDate)
			w.leaf("updated", dictionaryDate)
			w.group("version", func() {
				w.leaf("major", 7)
				w.leaf("minor", 0)
				w.leaf("revision", 0)
				w.leaf("construction", 0)
			})
		})
		w.entity("root", entities())
	})
	return w.Bytes()
}

func (w *xmlWriter) entity(tag string, chain []entity) {
	e := chain[0]
	w.group(tag, func() {
		w.leaf("name", e.name)
		w.leaf("label", e.label)
		if code, name := e.areaVariables(); code != "" {
			w.leaf("selectable", true)
			w.leaf("refCode", code)
			w.leaf("refLabel", name)
		}
		w.leaf("filename", `.\`+e.pointerFile())
		for _, v := range e.variables {
			w.group("variable", func() { w.variable(e, v) })
		}
		if len(chain) > 1 {
			w.entity("entity", chain[1:])
		}
	})
}

func (w *xmlWriter) variable(e entity, v variable) {
	logical, stored, size := v.storage()
	w.leaf("name", v.name)
	w.leaf("alias", v.alias)
	w.leaf("label", v.label)
	w.leaf("varType", logical)
	w.leaf("fieldSize", max(v.textWidth, len(fmt.Sprint(v.missing()))))
	if v.textWidth == 0 {
		w.group("range", func() {
			w.leaf("rangeItemType", 4)
			w.leaf("rangeMin", v.min)
			w.leaf("rangeMax", v.max)
		})
		w.leaf("notappl", v.notApplicable())
		w.leaf("missing", v.missing())
	}
	if len(v.categories) > 0 {
		w.group("valueLabels", func() {
			for i, label := range v.categories {
				w.group("valueLabelElement", func() {
					w.leaf("value", int(v.min)+i)
					w.leaf("label", label)
				})
			}
		})
	}
	w.leaf("filename", `.\`+e.columnFile(v))
	w.group("varDicChoice", func() {
		w.leaf("datasetType", stored)
		w.leaf("datasetSize", size)
	})
}
