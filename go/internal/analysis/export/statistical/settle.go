package statistical

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/analysis/labels"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const labelSuffix = "__label"

// settle fits the surveyed fields to the format, and notes what it cannot hold.
func (f *file) settle(wantsLabels bool) error {
	var fields []*field
	for _, c := range f.fields {
		f.settleNumbers(c)
		if c.kind != texts {
			fields = append(fields, c)
			continue
		}
		if c.width > f.textBytes {
			const format = "%s has a text of %d bytes, and %s holds %d; leave it out, or write another format"
			return fault.New(fault.Usage, format, c.column, c.width, f.program, f.textBytes)
		}
		fields = append(fields, f.settleTexts(c, wantsLabels)...)
	}
	f.fields = fields
	f.giveNames()
	for _, c := range f.fields {
		f.settleLabels(c)
	}
	return nil
}

func (f *file) settleNumbers(c *field) {
	if c.tooLarge > 0 {
		f.Note(c.column, f.program+" cannot hold NaN, infinity or numbers so large, which are left empty")
	}
	if c.kind != integers || max(-c.low, c.high) < exactBelow {
		return
	}
	f.Note(c.column, "integers too large for a double are written as text, with any special code left empty")
	c.kind = texts
	c.width = len(schema.FormatCode(max(-c.low, c.high))) + len("-1") // the double may have been rounded
	c.labels = slices.Clone(c.labels)
	if len(c.labels) > 0 && !f.labelsText {
		f.Note(c.column, f.program+" cannot label such text")
		c.labels = nil
	}
}

// settleTexts returns a text field and, if the format labels only numbers, one that numbers its texts.
// Where labels were asked for, that one has the column's name.
func (f *file) settleTexts(c *field, wantsLabels bool) []*field {
	if c.hasPadding && f.program != stata.program {
		f.Note(c.column, f.program+" does not keep spaces at the end of a text")
	}
	if c.hasNUL {
		f.Note(c.column, "a text with a NUL character may be read only up to it")
	}
	noAnswers := c.specials[min(len(c.specials), stateSpecials):]
	if !f.labelsText || !canDeclareTexts(noAnswers) {
		for _, s := range noAnswers {
			c.blanked = append(c.blanked, s.code)
		}
	}
	hasOwnLabels := f.Table.Schema.HasField(c.column + labelSuffix) // as a tabulation has
	if f.labelsText || f.valueLabelBytes == 0 || len(c.labels) == 0 || hasOwnLabels {
		if c.hasTextNulls || len(c.blanked) > 0 {
			f.Note(c.column, "a text that is missing or not applicable is left empty")
		}
		return []*field{c}
	}
	numbered := f.numbered(c)
	c.labels = nil
	if wantsLabels {
		c.name = c.column + "__code"
		return []*field{numbered, c}
	}
	numbered.name = c.column + labelSuffix
	return []*field{c, numbered}
}

// numbered is a field that has a number for each of c's texts, from 1 in their order, labelled as the text is.
func (f *file) numbered(c *field) *field {
	n := &field{column: c.column, label: c.label, values: c.values, states: c.states, kind: integers}
	n.specials = slices.Clone(c.specials)
	n.numbering = map[string]float64{}
	occurring := &column.Values{Type: column.Text}
	for text := range c.occurring {
		if text != "" {
			occurring.AppendText([]byte(text))
		}
	}
	labeller := c.variable.Labeller()
	codes := labels.Codes(c.variable, occurring)
	for i := range codes.Len() {
		code := codes.Format(i)
		n.high++
		n.numbering[code] = n.high
		if !slices.Contains(c.blanked, code) {
			n.labels = append(n.labels, schema.Category{Code: code, Label: cmp.Or(labeller.Label(code), code)})
		}
	}
	n.labels = f.distinctLabels(c, n.labels) // by their texts, as the numbers mean nothing to a reader
	for i, category := range n.labels {
		n.labels[i].Code = schema.FormatCode(n.numbering[category.Code])
	}
	for k := range n.specials {
		n.specials[k].isWanted = n.specials[k].isWanted || c.hasTextNulls
		n.specials[k].number = n.numbering[n.specials[k].code]
	}
	return n
}

// giveNames makes each name legal. The table's own columns come first, so that an added one gives way.
func (f *file) giveNames() {
	isAdded := func(c *field) bool { return c.name != "" }
	own := slices.DeleteFunc(slices.Clone(f.fields), isAdded)
	added := slices.DeleteFunc(slices.Clone(f.fields), func(c *field) bool { return !isAdded(c) })
	ordered := slices.Concat(own, added)
	var names []string
	for _, c := range ordered {
		names = append(names, cmp.Or(c.name, c.column))
	}
	for i, name := range f.legalNames(names) {
		ordered[i].name = name
		if name != names[i] {
			f.Renamed = append(f.Renamed, [2]string{names[i], name})
			ordered[i].label = cmp.Or(ordered[i].label, names[i])
		}
	}
}

func (f *file) settleLabels(c *field) {
	if short := cut(c.label, f.labelBytes); short != c.label {
		f.Note(c.column, "variable labels are cut to the length that "+f.program+" allows")
		c.label = short
	}
	if f.valueLabelBytes == 0 && len(c.labels) > 0 {
		f.noteLostLabels(c)
		c.labels = nil
	}
	// A special code takes its label with it.
	c.labels = slices.DeleteFunc(slices.Clone(c.labels), func(category schema.Category) bool {
		return c.kind != texts && c.numbering == nil && c.specials != nil && c.variable.ReadsAsNull(category.Code)
	})
}

func (f *file) noteLostLabels(c *field) {
	switch {
	case f.Table.Schema.HasField(c.column + labelSuffix):
	case c.variable.Categorical():
		f.Note(c.column, "this format has no value labels; write them as text with `labels=True`")
	default:
		f.Note(c.column, "this format has no value labels; the codebook has those of these quantities")
	}
}

// distinctLabels cuts labels to the format's length, and adds its code to each that another code has too.
func (f *file) distinctLabels(c *field, categories []schema.Category) []schema.Category {
	// The zero-filled twin of a text code is the same category.
	owners := map[string]map[string]bool{}
	for _, category := range categories {
		short := cut(category.Label, f.valueLabelBytes)
		if short != category.Label {
			f.Note(c.column, "value labels are cut to the length that "+f.program+" allows")
		}
		if owners[short] == nil {
			owners[short] = map[string]bool{}
		}
		owners[short][schema.Unpadded(category.Code)] = true
	}
	var distinct []schema.Category
	for _, category := range categories {
		category.Label = cut(category.Label, f.valueLabelBytes)
		suffix := cut(" ("+category.Code+")", f.valueLabelBytes/2)
		if len(owners[category.Label]) > 1 {
			category.Label = cut(category.Label, f.valueLabelBytes-len(suffix)) + suffix
		}
		if category.Label != "" {
			distinct = append(distinct, category)
		}
	}
	return distinct
}

// cut shortens text to a number of bytes, at a whole character.
func cut(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }

// extent is the least and greatest integer that a field's storage must hold: those that occur or are declared.
func (c *field) extent() (low, high float64) {
	low, high = c.low, c.high
	if c.variable == nil {
		return low, high
	}
	for _, declared := range c.variable.Ranges {
		low = min(low, declared.Min)
		high = max(high, declared.Max)
	}
	return low, high
}

// decimals is how many to show.
func (c *field) decimals() int {
	switch {
	case c.kind == integers:
		return 0
	case c.variable != nil && c.variable.Decimals > 0:
		return min(c.variable.Decimals, 15)
	}
	return 2
}

// digits is how many characters show any of a numeric field's values.
func (c *field) digits() int {
	low, high := c.extent()
	longest := 1
	for _, number := range []float64{low, high} {
		longest = max(longest, len(strconv.FormatFloat(number, 'f', c.decimals(), 64)))
	}
	return min(longest, 32)
}
