package statistical

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/model/column"
)

const (
	// exactBelow is the size from which a double cannot tell one integer from the next.
	exactBelow = 1 << 53
	// mostSpecials leaves a mark room for each.
	mostSpecials = 250
	// plenty is the most numbers to note among the special codes, apart from those codes themselves.
	plenty = 1 << 12
	// surveyRows at a time stay in the CPU's cache.
	surveyRows = 4096
)

// survey is what the first reading finds of a field.
type survey struct {
	// low and high bound the valid numbers, and 0.
	low, high float64
	// tooLarge is the size that the format cannot hold, if some number has it or is none. Otherwise it is 0.
	tooLarge float64
	// tiniest is the least size of a real that is not 0, or 0.
	tiniest float64
	// width is the most bytes in a text.
	width int
	// amongCodes has the valid numbers from the least of the special codes to the greatest.
	amongCodes map[float64]bool
	// smallNoted says which small whole numbers have been considered for it.
	smallNoted [1024]bool
	// occurring has the texts of a variable that has labels.
	occurring map[string]bool
	// hasTextNulls says that a text has a state, and hasPadding that one ends with a space.
	hasTextNulls, hasPadding bool
	// hasNUL says that a text has the byte at which readers end it. Only a query gives one.
	hasNUL bool
}

func (f *file) surveyAll(ctx context.Context) error {
	for _, c := range f.fields {
		if len(c.specials) > mostSpecials {
			return fault.New(fault.Usage, "%s has more missing codes than %s can tell apart", c.column, f.program)
		}
		c.amongCodes = map[float64]bool{}
		c.occurring = map[string]bool{}
	}
	scratch := parallel.NewPool[cells](parallel.Cores())
	for batch, err := range f.Batches(ctx, f.table, "looking at the values") {
		if err != nil {
			return err
		}
		f.rows += batch.NumRows()
		err = parallel.Each(ctx, scratch.Size(), len(f.fields), func(ctx context.Context, i int) error {
			return scratch.Do(ctx, func(read *cells) error {
				f.surveyBatch(f.fields[i], batch, read)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) surveyBatch(c *field, batch arrow.RecordBatch, read *cells) {
	all := column.Span{Hi: int(batch.NumRows())}
	if c.kind == texts {
		c.surveyTexts(batch.Column(c.values))
		return
	}
	for _, rows := range all.Split(surveyRows) {
		c.read(batch, rows, read)
		c.surveyNumbers(read, f.largest)
		if c.kind == reals {
			c.surveySizes(read)
		}
	}
}

func (c *field) surveyTexts(values arrow.Array) {
	text := textsOf(values)
	c.hasTextNulls = c.hasTextNulls || (c.states >= 0 && values.NullN() > 0)
	for row := range values.Len() {
		value := text(row)
		c.width = max(c.width, len(value))
		c.hasPadding = c.hasPadding || strings.HasSuffix(value, " ")
		c.hasNUL = c.hasNUL || (c.variable == nil && strings.IndexByte(value, 0) >= 0)
		if len(c.labels) > 0 && !c.occurring[value] {
			c.occurring[strings.Clone(value)] = true
		}
	}
}

func (c *field) surveyNumbers(read *cells, largest float64) {
	var occurs [256]bool
	low, high := 0.0, 0.0
	for i, mark := range read.marks {
		occurs[mark] = true
		// Only a number that is a new extreme, or none, leaves the straight path.
		if number := read.numbers[i]; !(low <= number && number <= high) && mark == hasValue {
			low, high = c.extend(low, high, number, largest)
		}
	}
	c.low = min(c.low, low)
	c.high = max(c.high, high)
	least, greatest := math.Inf(1), math.Inf(-1)
	for k := range c.specials {
		s := &c.specials[k]
		s.isWanted = s.isWanted || occurs[int(firstSpecial)+k]
		if s.code != "" {
			least = min(least, s.number)
			greatest = max(greatest, s.number)
		}
	}
	if least <= high && low <= greatest {
		c.noteAmongCodes(read, least, greatest)
	}
}

func (c *field) surveySizes(read *cells) {
	for i, number := range read.numbers {
		size := math.Abs(number)
		if size > 0 && (c.tiniest == 0 || size < c.tiniest) && read.marks[i] == hasValue {
			c.tiniest = size
		}
	}
}

func (c *field) extend(low, high, number, largest float64) (_, _ float64) {
	if !(math.Abs(number) < largest) {
		c.tooLarge = largest
		return low, high
	}
	return min(low, number), max(high, number)
}

func (c *field) noteAmongCodes(read *cells, least, greatest float64) {
	for i, number := range read.numbers {
		if number < least || number > greatest || read.marks[i] != hasValue {
			continue
		}
		if small := uint(int(number)); small < uint(len(c.smallNoted)) && float64(small) == number {
			if c.smallNoted[small] {
				continue
			}
			c.smallNoted[small] = true
		}
		isCode := func(s special) bool { return s.code != "" && s.number == number }
		if len(c.amongCodes) < plenty || slices.ContainsFunc(c.specials, isCode) {
			c.amongCodes[number] = true
		}
	}
}
