package statistical

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/model/schema"
)

// dtaStorage is one of Stata's types. The code of a text of fixed size is that size.
type dtaStorage struct {
	code, size int
	// An integer type holds values from -limit to limit - 27. Its null is limit - 26, and .a to .z follow.
	limit float64
}

const (
	dtaLongestFixedText = 2045
	dtaLongText         = 32768
)

var (
	dtaByte   = dtaStorage{code: 65530, size: 1, limit: math.MaxInt8}
	dtaInt    = dtaStorage{code: 65529, size: 2, limit: math.MaxInt16}
	dtaLong   = dtaStorage{code: 65528, size: 4, limit: math.MaxInt32}
	dtaDouble = dtaStorage{code: 65526, size: 8}
)

func (s dtaStorage) isLongText() bool { return s.code == dtaLongText }
func (s dtaStorage) null() float64    { return s.limit - letters }

func (s dtaStorage) holds(low, high float64) bool { return -s.limit <= low && high < s.null() }

func storageOf(c *field) dtaStorage {
	switch {
	case c.kind == texts && c.width > dtaLongestFixedText:
		return dtaStorage{code: dtaLongText, size: 8}
	case c.kind == texts:
		return dtaStorage{code: max(c.width, 1), size: max(c.width, 1)}
	case c.kind == reals:
		return dtaDouble
	}
	for _, s := range []dtaStorage{dtaByte, dtaInt, dtaLong} {
		if s.holds(c.extent()) {
			return s
		}
	}
	return dtaDouble
}

// slot stores the field that is at this place among the variables.
func (s dtaStorage) slot(variable int) slot {
	out := slot{size: s.size}
	switch s {
	case dtaByte:
		nulls := integerNulls[uint8](s)
		out.placeNumbers = func(out []byte, stride int, read *cells) {
			for i, mark := range read.marks {
				out[i*stride] = chosen(uint8(int32(read.numbers[i])), mark, nulls)
			}
		}
	case dtaInt:
		nulls := integerNulls[uint16](s)
		out.placeNumbers = func(out []byte, stride int, read *cells) {
			for i, mark := range read.marks {
				binary.LittleEndian.PutUint16(out[i*stride:], chosen(uint16(int32(read.numbers[i])), mark, nulls))
			}
		}
	case dtaLong:
		nulls := integerNulls[uint32](s)
		out.placeNumbers = func(out []byte, stride int, read *cells) {
			for i, mark := range read.marks {
				binary.LittleEndian.PutUint32(out[i*stride:], chosen(uint32(int32(read.numbers[i])), mark, nulls))
			}
		}
	case dtaDouble:
		out.placeNumbers = placeDoubles
	default:
		out.placeText = copyText
	}
	if s.isLongText() {
		out.placeText = func(out []byte, text string, row int64) {
			if text != "" { // two bytes for the variable and six for the row, both from 1
				binary.LittleEndian.PutUint64(out, uint64(row+1)<<16|uint64(variable+1))
			}
		}
	}
	return out
}

// integerNulls gives what each mark is stored as.
func integerNulls[T uint8 | uint16 | uint32](s dtaStorage) *[256]T {
	var nulls [256]T
	for k := range letters + 1 {
		nulls[int(plainNull)+k] = T(s.null()) + T(k)
	}
	return &nulls
}

var doubleNulls = func() (nulls [256]uint64) {
	for k := range uint64(letters + 1) {
		nulls[uint64(plainNull)+k] = 0x7fe0_0000_0000_0000 + k<<40
	}
	return nulls
}()

func placeDoubles(out []byte, stride int, read *cells) {
	for i, mark := range read.marks {
		binary.LittleEndian.PutUint64(out[i*stride:], chosen(math.Float64bits(read.numbers[i]), mark, &doubleNulls))
	}
}

// dtaLabel labels a value, which is given as a long is stored, whatever the variable's type.
type dtaLabel struct {
	value int
	text  string
}

func (d *dta) labelSet(c *field) (set []dtaLabel) {
	if c.kind == texts {
		return nil
	}
	var categories []schema.Category
	values := map[string]int{}
	for _, category := range c.labels {
		number, _ := strconv.ParseFloat(category.Code, 64)
		if number != math.Trunc(number) || !dtaLong.holds(number, number) || len(values) == dtaMostLabels-letters {
			d.Note(c.column, "Stata labels only integers of 32 bits, and 65,536 of them, so some labels are left out")
			continue
		}
		categories = append(categories, category)
		values[category.Code] = int(number)
	}
	for k, s := range c.specials {
		if s.isWanted {
			code := "." + string(letter(k))
			categories = append(categories, schema.Category{Code: code, Label: s.label})
			values[code] = int(dtaLong.null()) + 1 + k
		}
	}
	for _, category := range d.distinctLabels(c, categories) {
		set = append(set, dtaLabel{value: values[category.Code], text: category.Label})
	}
	slices.SortStableFunc(set, func(a, b dtaLabel) int { return a.value - b.value })
	return set
}

// setName is that of a field's labels: its own, or none.
func (d *dta) setName(i int) string {
	if len(d.sets[i]) == 0 {
		return ""
	}
	return d.fields[i].name
}

func (d *dta) valueLabels() {
	d.section("value_labels", func(i int, c *field) {
		if len(d.sets[i]) == 0 {
			return
		}
		var offsets, values []int
		var texts strings.Builder
		for _, label := range d.sets[i] {
			offsets = append(offsets, texts.Len())
			values = append(values, label.value)
			texts.WriteString(label.text + "\x00")
		}
		const padding = 3
		d.text("<lbl>")
		d.int32s(8 + 8*len(values) + texts.Len())
		d.padded(c.name, dtaNameSize+padding, 0)
		d.int32s(len(values), texts.Len())
		d.int32s(offsets...)
		d.int32s(values...)
		d.text(texts.String() + "</lbl>")
	})
}
