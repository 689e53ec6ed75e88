// Package statistical writes the files of Stata, SPSS and SAS. Each has fixed types and its labels at the start,
// so a table is read twice: once to survey its values, and once to write them.
package statistical

import (
	"math"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// format is what one program's files can hold.
type format struct {
	program string
	// reserved matches the names that it forbids.
	reserved *regexp.Regexp
	// valueLabelBytes is 0 if values cannot have labels.
	nameBytes, labelBytes, valueLabelBytes, textBytes int
	// largest is the greatest size of a number.
	largest float64
	// labelsText says that text can have value labels and missing codes.
	labelsText bool
}

// field is one variable of the file.
type field struct {
	// column is its name in the table.
	column, name, label string
	variable            *schema.Variable // or nil
	// values and states are columns of the table that is read. states is -1 where nulls are all alike.
	values, states int
	kind           kind
	labels         []schema.Category
	// specials are the missing state, the not-applicable state and then the codes that are no answer.
	specials []special
	// numbering, if not nil, turns the column's texts into numbers, for a format that labels only those.
	numbering map[string]float64
	// blanked are the texts that are written as none.
	blanked []string

	survey
}

// special is one reason for a null.
type special struct {
	// code is the stored one, as a category has it, or "" if that is unknown.
	code   string
	number float64
	label  string
	// isWanted says that the dictionary declares it or a row has it.
	isWanted bool
}

// stateSpecials is how many of a field's specials are states.
const stateSpecials = len(column.NullStates)

// read fills into with some rows of a numeric field, each null marked by its reason.
func (c *field) read(batch arrow.RecordBatch, rows column.Span, into *cells) {
	values := batch.Column(c.values)
	if c.numbering != nil {
		c.readNumbered(values, rows, into)
	} else {
		into.read(values, rows)
	}
	if c.states >= 0 && values.NullN() > 0 {
		for i, state := range statesOf(batch.Column(c.states), rows) {
			into.marks[i] += uint8(state) // a null is plainNull so far, and the states follow that
		}
	}
	for k := stateSpecials; k < len(c.specials); k++ {
		for i, number := range into.numbers {
			if number == c.specials[k].number && into.marks[i] == hasValue {
				into.marks[i] = firstSpecial + uint8(k)
			}
		}
	}
	if c.tooLarge > 0 {
		for i, number := range into.numbers {
			if !(math.Abs(number) < c.tooLarge) && into.marks[i] == hasValue {
				into.marks[i] = plainNull
			}
		}
	}
}

func (c *field) readNumbered(values arrow.Array, rows column.Span, into *cells) {
	text := textsOf(values)
	into.numbers = column.Resize(into.numbers, rows.Len())
	into.markNulls(values, rows)
	for i := range into.numbers {
		number, isKnown := c.numbering[text(rows.Lo+i)]
		into.numbers[i] = number
		if !isKnown {
			into.marks[i] = plainNull
		}
	}
}

// texts gives a text field's values.
func (c *field) texts(batch arrow.RecordBatch) func(row int) string {
	text := textsOf(batch.Column(c.values))
	if len(c.blanked) == 0 {
		return text
	}
	return func(row int) string {
		if value := text(row); !slices.Contains(c.blanked, value) {
			return value
		}
		return ""
	}
}
