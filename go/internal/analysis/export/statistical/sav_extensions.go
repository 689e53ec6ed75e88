package statistical

import (
	"fmt"
	"math"
	"strings"
)

// extensions adds the records that later versions of the format brought, in the order of their subtypes.
func (s *sav) extensions() {
	const anyMachine, ieee, compressed, littleEndian, utf8 = -1, 1, 1, 2, 65001
	s.extension(machineIntegers, 4, func(r *record) {
		r.int32s(20, 0, 0) // the version of SPSS whose files this is like
		r.int32s(anyMachine, ieee, compressed, littleEndian, utf8)
	})
	s.extension(machineDoubles, 8, func(r *record) {
		r.doubles(-math.MaxFloat64, math.MaxFloat64, math.Nextafter(-math.MaxFloat64, 0))
	})
	s.ofEach(displayOptions, 4, (*savField).addDisplay)
	s.extension(longNames, 1, func(r *record) {
		var pairs []string
		for _, c := range s.variables {
			pairs = append(pairs, c.shortNames[0]+"="+c.name)
		}
		r.text(strings.Join(pairs, "\t"))
	})
	s.ofEach(veryLongTexts, 1, func(c *savField, r *record) {
		if len(c.segments) > 1 {
			r.text(fmt.Sprintf("%s=%05d\x00\t", c.shortNames[0], c.width))
		}
	})
	s.extension(longRowCount, 8, func(r *record) {
		r.int64(1)
		r.int64(s.rows)
	})
	s.extension(characterSet, 1, func(r *record) { r.text("UTF-8") })
	s.ofEach(longTextLabels, 1, (*savField).addLongLabels)
	s.ofEach(longTextMissings, 1, (*savField).addLongMissing)
}

// extension adds a record of items of one size, unless it has none.
func (s *sav) extension(subtype, size int, fill func(*record)) {
	body := &record{order: s.order}
	fill(body)
	if len(body.bytes) > 0 {
		s.int32s(extensionRecord, subtype, size, len(body.bytes)/size)
		s.bytes = append(s.bytes, body.bytes...)
	}
}

func (s *sav) ofEach(subtype, size int, fill func(*savField, *record)) {
	s.extension(subtype, size, func(r *record) {
		for _, c := range s.variables {
			fill(c, r)
		}
	})
}

func (c *savField) addDisplay(r *record) {
	const nominal, scale, left, right = 1, 3, 0, 1
	measure, alignment := scale, right
	if c.kind == texts || (c.variable != nil && c.variable.Categorical()) {
		measure = nominal
	}
	if c.kind == texts {
		alignment = left
	}
	for range c.segments {
		r.int32s(measure, min(max(c.width, len(c.name), 8), 32), alignment)
	}
}

func (c *savField) addLongLabels(r *record) {
	if !c.isLongText() || len(c.categories) == 0 {
		return
	}
	r.counted(c.name)
	r.int32s(c.width, len(c.categories))
	for _, category := range c.categories {
		r.int32s(c.width)
		r.padded(category.Code, c.width, ' ')
		r.counted(category.Label)
	}
}

func (c *savField) addLongMissing(r *record) {
	if !c.isLongText() || len(c.missing.texts) == 0 {
		return
	}
	r.counted(c.name)
	r.bytes = append(r.bytes, byte(len(c.missing.texts)))
	r.int32s(element)
	for _, text := range c.missing.texts {
		r.padded(text, element, ' ')
	}
}
