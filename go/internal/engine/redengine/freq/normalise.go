package freq

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	ordinaryMask      = 0
	totalMask         = 1
	notApplicableMask = 2
)

// Each dimension has these fields. The count follows the last dimension.
const (
	valueField = iota
	labelField
	maskField
	fieldsPerDimension
)

// Cells are the cells of a table that lie in no margin.
type Cells struct {
	Dimensions []column.Values
	Counts     []int64
	// Coding is that of the first dimension, if labels were asked for.
	Coding schema.Coding
}

// Total is the number of records that the table counted.
func (c *Cells) Total() (total int64) {
	for _, count := range c.Counts {
		total += count
	}
	return total
}

// Shape says what a table's dimensions hold.
type Shape struct {
	Kinds []schema.Kind
	// Labels asks for the first dimension's category labels and masks.
	Labels bool
}

// ColumnType is how values of a kind are held. The engine's integers have 64 bits.
func ColumnType(kind schema.Kind) column.Type {
	switch kind {
	case schema.Real:
		return column.Float64
	case schema.String:
		return column.Text
	}
	return column.Int64
}

// Normaliser gathers a table's cells from its raw rows.
type Normaliser struct {
	Cells
	labels bool
	text   Decoding
}

// NewNormaliser starts a table.
func NewNormaliser(shape Shape, text Decoding) *Normaliser {
	n := &Normaliser{labels: shape.Labels, text: text}
	for _, kind := range shape.Kinds {
		n.Dimensions = append(n.Dimensions, column.Values{Type: ColumnType(kind)})
	}
	return n
}

// Add takes the next rows. Fields are read by position, because their names are ambiguous.
func (n *Normaliser) Add(rows *Rows) error {
	countField := fieldsPerDimension * len(n.Dimensions)
	if rows.Width <= countField || rows.Width > countField+2 { // a weighted count may follow the count
		return fault.New(fault.Engine, "a table of %d dimensions came with %d fields and not %d",
			len(n.Dimensions), rows.Width, countField+1)
	}
	for start := 0; start < len(rows.Fields); start += rows.Width {
		fields := rows.Fields[start:]
		if inMargin(fields[:countField]) {
			continue
		}
		for d := range n.Dimensions {
			if err := n.addCategory(d, rows, fields[d*fieldsPerDimension:]); err != nil {
				return err
			}
		}
		count, ok := fields[countField].whole()
		if !ok || count < 0 {
			return Altered(Miscount("a count is not a whole number"))
		}
		n.Counts = append(n.Counts, count)
	}
	return nil
}

// inMargin reports whether any of a row's dimensions is a total.
func inMargin(dimensions []Field) bool {
	for i := maskField; i < len(dimensions); i += fieldsPerDimension {
		if mask, _ := dimensions[i].whole(); mask == totalMask {
			return true
		}
	}
	return false
}

// hasValue reports whether an ordinary cell has one. An empty text may come as none, but not with a state's label.
func hasValue(valueType column.Type, value Field, label []byte) bool {
	if value.Type != Null {
		return true
	}
	return valueType == column.Text && !bytes.HasPrefix(label, []byte("__"))
}

func (n *Normaliser) addCategory(d int, rows *Rows, fields []Field) error {
	values := &n.Dimensions[d]
	value := fields[valueField]
	label := rows.text(fields[labelField])
	mask, hasMask := fields[maskField].whole()
	keepsCoding := n.labels && d == 0
	var state column.State
	switch {
	case !hasMask:
		return fault.New(fault.Validation, "dimension %d has a cell with no mask", d+1)
	case mask == ordinaryMask && hasValue(values.Type, value, label):
		err := n.addValue(values, rows, value)
		if err == nil && keepsCoding {
			n.addLabel(rows.text(value), label)
		}
		return err
	case mask == ordinaryMask:
		return fault.New(fault.Identity, "dimension %d has a cell with neither a value nor a state", d+1)
	case string(label) == "__mv__":
		state = column.Missing
	case string(label) == "__na__", mask == notApplicableMask && string(label) != "__tot__":
		state = column.NotApplicable
	default:
		return fault.New(fault.Validation, "dimension %d has an unexpected margin state: "+
			"mask %d is neither a total, missing nor not applicable", d+1, mask)
	}
	values.AppendNull(state)
	if keepsCoding {
		seen := schema.Mask{State: column.StateNames[state], Mask: int(mask), Label: n.text.Label(label)}
		if !slices.Contains(n.Coding.Masks, seen) {
			n.Coding.Masks = append(n.Coding.Masks, seen)
		}
	}
	return nil
}

func (n *Normaliser) addValue(values *column.Values, rows *Rows, f Field) error {
	var ok bool
	switch values.Type {
	case column.Int64:
		var value int64
		value, ok = f.whole()
		values.Ints = append(values.Ints, value)
	case column.Float64:
		var value float64
		value, ok = f.Number()
		values.Reals = append(values.Reals, value)
	default:
		text, err := n.text.value(rows.text(f))
		if err != nil {
			return err
		}
		ok = f.Type == Text || f.Type == Null // an empty text may come as no value
		values.AppendText(text)
	}
	if !ok {
		return fault.New(fault.Validation, "the engine returned a value that is not of its variable's type (%s)",
			values.Type)
	}
	return nil
}

// addLabel labels the latest value, unless the engine merely restated it.
func (n *Normaliser) addLabel(rawValue, rawLabel []byte) {
	values := &n.Dimensions[0]
	label := n.text.Label(rawLabel)
	last := values.Len() - 1
	number, err := strconv.ParseFloat(strings.TrimSpace(label), 64)
	restated := label == n.text.Label(rawValue)
	if err == nil && values.Type != column.Text {
		restated = values.Type == column.Float64 || number == values.Number(last)
	}
	if !restated {
		n.Coding.Categories = append(n.Coding.Categories, schema.Category{Code: values.Format(last), Label: label})
	}
}
