package statistical

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/model/schema"
)

var spss = &format{
	program:         "SPSS",
	reserved:        regexp.MustCompile(`^(?i:ALL|AND|BY|EQ|GE|GT|LE|LT|NE|NOT|OR|TO|WITH)$`),
	nameBytes:       64,
	labelBytes:      255,
	valueLabelBytes: 120,
	textBytes:       32767,
	largest:         math.MaxFloat64,
	labelsText:      true,
}

// A row is made of elements of eight bytes. A long text is cut into segments, each a variable of its own.
const (
	element        = 8
	longestSegment = 255
	// segmentShare is the bytes that a segment counts for, although it holds more.
	segmentShare = 252
)

// The types of a dictionary's records, and the subtypes of its extensions.
const (
	variableRecord   = 2
	labelsRecord     = 3
	labelledRecord   = 4
	extensionRecord  = 7
	lastRecord       = 999
	machineIntegers  = 3
	machineDoubles   = 4
	displayOptions   = 11
	longNames        = 13
	veryLongTexts    = 14
	longRowCount     = 16
	characterSet     = 20
	longTextLabels   = 21
	longTextMissings = 22
)

// SPSS writes a .sav file in UTF-8, with the compression that every version reads.
func SPSS(ctx context.Context, job *output.Job) error { return spss.write(ctx, job, writeSAV) }

// savField is a field with its place in a row.
type savField struct {
	*field
	// first is the number of its first element, from 0.
	first int
	// segments are the widths of a text, or the one 0 of a number.
	segments   []int
	shortNames []string
	missing    missingValues
	categories []schema.Category
}

func elementsOf(width int) int { return max(1, (width+element-1)/element) }

func (c *savField) isLongText() bool { return c.kind == texts && c.width > element }

type sav struct {
	*file
	record
	variables []*savField
	elements  int
	// names has every long and short name, in capitals.
	names map[string]bool
}

func writeSAV(ctx context.Context, f *file) error {
	s := &sav{file: f, record: record{order: binary.LittleEndian}, names: map[string]bool{}}
	for _, c := range f.fields {
		s.names[strings.ToUpper(c.name)] = true
	}
	for _, c := range f.fields {
		s.place(c)
	}
	s.header()
	for _, c := range s.variables {
		s.variable(c)
	}
	for _, c := range s.variables {
		s.valueLabels(c)
	}
	s.extensions()
	s.int32s(lastRecord, 0)
	if _, err := f.Write(s.bytes); err != nil {
		return err
	}
	return f.WriteRows(ctx, f.table, max(1, pieceBytes/(element*s.elements)), s.formatter)
}

func (s *sav) place(c *field) {
	v := &savField{field: c, first: s.elements, segments: []int{0}}
	v.missing = s.declareMissing(c)
	v.categories = s.distinctLabels(c, slices.Concat(c.labels, v.missing.labels))
	if c.kind == texts {
		for _, code := range v.missing.texts {
			c.width = max(c.width, len(code))
		}
		for _, category := range v.categories {
			c.width = max(c.width, len(category.Code))
		}
		c.width = max(c.width, 1)
		v.segments = segmentsOf(c.width)
	}
	for _, width := range v.segments {
		v.shortNames = append(v.shortNames, s.newShortName())
		s.elements += elementsOf(width)
	}
	s.variables = append(s.variables, v)
}

// newShortName is no variable's long name either, or PSPP would refuse that variable its own.
func (s *sav) newShortName() string {
	for n := len(s.names); ; n++ {
		name := fmt.Sprintf("V%d", n)
		if !s.names[name] {
			s.names[name] = true
			return name
		}
	}
}

func segmentsOf(width int) []int {
	if width <= longestSegment {
		return []int{width}
	}
	whole := (width - 1) / segmentShare
	return append(slices.Repeat([]int{longestSegment}, whole), width-whole*segmentShare)
}

func (s *sav) header() {
	const layoutCode, compressed, unknown = 2, 1, -1
	weight := 0
	for _, c := range s.variables {
		if c.column == s.Table.Weight && c.kind != texts {
			weight = c.first + 1
		}
	}
	rows := int(s.rows)
	if rows > math.MaxInt32 {
		rows = unknown
	}
	s.text("$FL2")
	s.padded("@(#) SPSS DATA FILE rxdb "+version.Number, 60, ' ')
	s.int32s(layoutCode, s.elements, compressed, weight, rows)
	s.doubles(bias)
	s.text(time.Now().Format("02 Jan 0615:04:05"))
	s.padded("", 64, ' ') // the file's label
	s.padded("", 3, 0)
}

func (s *sav) variable(c *savField) {
	const continuation = -1
	for i, width := range c.segments {
		label, missing := c.label, c.missing
		if i > 0 || c.isLongText() {
			missing = missingValues{}
		}
		if i > 0 {
			label = ""
		}
		shown := c.printFormat(width)
		s.int32s(variableRecord, width, min(len(label), 1), missing.count(), shown, shown)
		s.padded(c.shortNames[i], element, ' ')
		if label != "" {
			s.int32s(len(label))
			s.padded(label, (len(label)+3)/4*4, ' ')
		}
		s.doubles(missing.numbers...)
		for _, text := range missing.texts {
			s.padded(text, element, ' ')
		}
		for range elementsOf(width) - 1 {
			s.int32s(variableRecord, continuation, 0, 0, 0, 0)
			s.padded("", element, ' ')
		}
	}
}

// printFormat packs a type, a width and decimals into a byte each.
func (c *savField) printFormat(width int) int {
	const formatA, formatF = 1, 5
	if c.kind == texts {
		return formatA<<16 | width<<8
	}
	return formatF<<16 | max(c.digits(), 8, c.decimals()+2)<<8 | c.decimals()
}

func (s *sav) valueLabels(c *savField) {
	if len(c.categories) == 0 || c.isLongText() {
		return
	}
	s.int32s(labelsRecord, len(c.categories))
	for _, category := range c.categories {
		if c.kind == texts {
			s.padded(category.Code, element, ' ')
		} else {
			number, _ := strconv.ParseFloat(category.Code, 64)
			s.doubles(number)
		}
		s.bytes = append(s.bytes, byte(len(category.Label)))
		s.padded(category.Label, elementsOf(len(category.Label)+1)*element-1, ' ')
	}
	s.int32s(labelledRecord, 1, c.first+1)
}
