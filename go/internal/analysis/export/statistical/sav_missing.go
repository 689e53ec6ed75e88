package statistical

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"rxdb/go/internal/model/schema"
)

// mostMissing is how many codes SPSS can declare missing. Instead it takes a range and one code.
const mostMissing = 3

// missingValues is how a field's specials are written and declared.
type missingValues struct {
	// numbers begins with the ends of the range, if there is one.
	numbers  []float64
	hasRange bool
	texts    []string
	// written has the number for each special.
	written []float64
	labels  []schema.Category
}

// count is as the variable's record has it.
func (m missingValues) count() int {
	if m.hasRange {
		return -len(m.numbers)
	}
	return len(m.numbers) + len(m.texts)
}

func canDeclareTexts(noAnswers []special) bool {
	isTooLong := func(s special) bool { return len(s.code) > element }
	return len(noAnswers) <= mostMissing && !slices.ContainsFunc(noAnswers, isTooLong)
}

// declareMissing gives each special its own code back. Where that is unknown, or valid too, it gets a free one.
func (s *sav) declareMissing(c *field) (m missingValues) {
	if c.kind == texts {
		for _, special := range c.specials[min(len(c.specials), stateSpecials):] {
			if len(c.blanked) == 0 {
				m.texts = append(m.texts, special.code)
			}
		}
		return m
	}
	const renumbered = "SPSS cannot declare these special codes missing as they are, so they have new ones, labelled"
	free := c.firstFreeCode()
	labelled := c.labelledNumbers()
	m.written = make([]float64, len(c.specials))
	for k, special := range c.specials {
		if !special.isWanted {
			continue
		}
		// With decimals, a stored code can equal another code's value.
		isTaken := c.amongCodes[special.number] ||
			slices.Contains(labelled, special.number) ||
			slices.Contains(m.numbers, special.number)
		if special.code != "" && isTaken {
			s.Note(c.column, renumbered)
		}
		m.written[k] = special.number
		if special.code == "" || isTaken {
			m.written[k] = free
			free++
		}
		m.numbers = append(m.numbers, m.written[k])
	}
	slices.Sort(m.numbers)
	if len(m.numbers) > mostMissing && !m.declareRange(c) {
		s.Note(c.column, renumbered)
		for k := range m.written {
			m.written[k] = free + float64(k)
		}
		m.numbers = []float64{free, free + float64(len(m.written)-1)}
		m.hasRange = true
	}
	for k, special := range c.specials {
		if special.isWanted {
			m.labels = append(m.labels, schema.Category{Code: schema.FormatCode(m.written[k]), Label: special.label})
		}
	}
	return m
}

// declareRange makes a range of all the codes but the least or the greatest, if no valid value lies in it.
func (m *missingValues) declareRange(c *field) bool {
	valid := slices.Concat(slices.Collect(maps.Keys(c.amongCodes)), c.labelledNumbers(), []float64{c.high})
	codes := m.numbers
	last := len(codes) - 1
	for _, declared := range [][]float64{{codes[1], codes[last], codes[0]}, {codes[0], codes[last-1], codes[last]}} {
		isWithin := func(number float64) bool { return declared[0] <= number && number <= declared[1] }
		if len(c.amongCodes) < plenty && !slices.ContainsFunc(valid, isWithin) {
			m.numbers = declared
			m.hasRange = true
			return true
		}
	}
	return false
}

func (c *field) labelledNumbers() (numbers []float64) {
	for _, category := range c.labels {
		number, _ := strconv.ParseFloat(category.Code, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

// firstFreeCode is a whole number above every value and code.
func (c *field) firstFreeCode() float64 {
	_, high := c.extent()
	for _, s := range c.specials {
		high = max(high, s.number)
	}
	return math.Floor(slices.Max(append(c.labelledNumbers(), high))) + 1
}
