package classic

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/schema"
)

var (
	dicMagic       = []byte{2, 5, 0, 0}
	dicDeclaration = regexp.MustCompile(`(?is)^\s*DATASET\s+(\w+)\s+'(.*)'\s*(?:SIZE\s+(.*))?$`)
	dicRange       = regexp.MustCompile(`(?i)(-?[\d.]+)\s+TO\s+(-?[\d.]+)`)
)

// dicReader walks the binary dictionary by its grammar. The file holds leftover
// memory that looks like text, so it is never searched. The first error sticks.
type dicReader struct {
	*dictionary
	data    []byte
	at      int
	decoder *encoding.Decoder
	err     error
}

func parseDic(d *dictionary, data []byte, text encoding.Encoding) (string, *schema.Entity, error) {
	r := &dicReader{dictionary: d, data: data, decoder: text.NewDecoder()}
	r.take(1025)
	if binary.LittleEndian.Uint64(r.take(8)) != 0 {
		r.fail("its header is of an unknown version")
	}
	name := r.text()
	r.take(16) // two dates
	r.text()   // the author's folder
	r.text()
	root := r.entity(1)
	if r.uint16() != 0 || r.at != len(data) {
		r.fail("it goes on after the last entity")
	}
	return name, root, r.err
}

func (r *dicReader) entity(depth int) *schema.Entity {
	e := &schema.Entity{Name: r.text()}
	r.text() // parent, which the nesting gives
	e.Label = r.text()
	pointerPath := r.text()
	r.keep(r.addEntity(e, pointerPath))
	r.take(2)
	e.CodeVariable = r.text()
	e.LabelVariable = r.text()
	r.text()
	r.take(5)
	variables := r.uint16()
	r.take(2)
	e.Selectable = r.uint16() != 0
	r.take(16)
	e.WeightVariable = r.text()
	r.text()
	r.take(4)
	for i := 0; i < variables && r.err == nil; i++ {
		r.keep(r.addVariable(e, r.variable()))
	}
	for {
		name := r.text() // of the next child, if there is one
		if name == "" || r.err != nil {
			break
		}
		if depth == schema.MaxDepth {
			r.keep(schema.TooLarge())
			break
		}
		child := r.entity(depth + 1)
		if !strings.EqualFold(child.Name, name) {
			r.fail(fmt.Sprintf("entity %.40q is announced as %.40q", child.Name, name))
		}
		e.Children = append(e.Children, child)
	}
	return e
}

func (r *dicReader) variable() declaration {
	v := declaration{name: r.text()}
	dataset := r.text()
	if match := dicDeclaration.FindStringSubmatch(dataset); match != nil {
		v.storage = match[1]
		v.path = match[2]
		v.size = match[3]
	}
	r.text() // filter
	ranges := r.text()
	for _, match := range dicRange.FindAllStringSubmatch(ranges, -1) {
		v.ranges = append(v.ranges, [2]string{match[1], match[2]})
	}
	v.kind = r.text()
	labels := r.text()
	for item := range strings.SplitSeq(labels, "\t") {
		if code, label, ok := strings.Cut(item, " "); ok {
			v.labels = append(v.labels, schema.Category{Code: code, Label: label})
		}
	}
	v.label = r.text()
	v.setAttributes(r.text())
	r.take(2)
	v.documentation = r.text()
	r.take(18)
	return v
}

// setAttributes reads a list such as "MISSING 99 NOTAPPLICABLE 98 GROUP Two words".
func (v *declaration) setAttributes(list string) {
	fields := map[string]*string{
		"MISSING":       &v.missing,
		"NOTAPPLICABLE": &v.notApplicable,
		"DECIMALS":      &v.decimals,
		"ALIAS":         &v.alias,
		"GROUP":         &v.group,
	}
	var field *string
	for word := range strings.FieldsSeq(list) {
		next, keyword := fields[word]
		switch {
		case keyword:
			field = next
		case field == &v.group && len(v.group) < schema.MaxNameBytes:
			v.group += " " + word
		case field != nil && *field == "":
			*field = word
		}
	}
}

func (r *dicReader) text() string {
	const longerLengthFollows = 0xFFFF
	n := r.uint16()
	if n == longerLengthFollows {
		n = int(binary.LittleEndian.Uint32(r.take(4)))
	}
	raw := r.take(n)
	if r.err != nil {
		return ""
	}
	if swar.AnyAtLeast(raw, utf8.RuneSelf) {
		r.rawLabels = append(r.rawLabels, raw...)
		r.rawLabels = append(r.rawLabels, '\n')
	}
	text, err := r.decoder.Bytes(raw)
	r.keep(err)
	return string(text)
}

func (r *dicReader) uint16() int { return int(binary.LittleEndian.Uint16(r.take(2))) }

// take returns the next n bytes, or zeros after an error.
func (r *dicReader) take(n int) []byte {
	if n > len(r.data)-r.at {
		r.fail("it ends too soon")
	}
	if r.err != nil {
		return make([]byte, 8)
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *dicReader) fail(reason string) { r.keep(fmt.Errorf("%s (at byte %d)", reason, r.at)) }

func (r *dicReader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}
