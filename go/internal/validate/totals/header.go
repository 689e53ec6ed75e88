package totals

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rxdb/go/internal/model/schema"
)

const (
	headerDepth = 100 // how many rows of titles may come before the header
	headerTiers = 3   // how many rows the header may have
	sampleRows  = 10  // how far under a header its first counts may be
)

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// header is one or more rows of headings.
type header struct {
	start, end int // its rows in the sheet
	headings   []heading
}

// findHeader takes the last header before the counts start, since a title or an upper tier can look like one.
func (v *vocabulary) findHeader(rows []row) (found *header) {
	for i, r := range rows[:min(len(rows), headerDepth)] {
		if found != nil && found.hasCount(r) && !found.isYears(r) {
			break
		}
		h := v.headerEndingAt(rows, i+1)
		if h != nil {
			found = h
		}
	}
	return found
}

// headerEndingAt takes in the rows above only where they name more of what is counted below.
func (v *vocabulary) headerEndingAt(rows []row, end int) (best *header) {
	below := rows[end:min(len(rows), end+sampleRows)]
	for start := end - 1; start >= max(0, end-headerTiers); start-- {
		stacked := start < end-1
		if stacked && isTitle(rows[start], rows[start+1:min(len(rows), end+1)]) {
			break
		}
		headings, complete := v.read(stack(rows[start:end]))
		h := &header{start, end, headings}
		if !complete || stacked && !h.isLowerTier(rows[end-1]) {
			continue
		}
		if best == nil || h.subjectsCounted(below) > best.subjectsCounted(below) {
			best = h
		}
	}
	return best
}

// isTitle recognises a lone cell at the table's left edge, unless the cell under it is free for it to span.
func isTitle(r row, below []row) bool {
	column := len(r.cells) - 1
	indented := slices.ContainsFunc(below, func(other row) bool {
		return len(row{cells: other.cells[:min(column, len(other.cells))]}.filled()) > 0
	})
	return len(r.filled()) == 1 && !indented && below[0].cell(column) != ""
}

// stack gives each column its headings from the top down. A heading over several columns is written in the first.
func stack(rows []row) [][]string {
	width := 0
	for _, r := range rows {
		width = max(width, len(r.cells))
	}
	columns := make([][]string, width)
	for i := len(rows) - 1; i >= 0; i-- {
		spanning := ""
		for column, lower := range columns {
			text := strings.Join(strings.Fields(rows[i].cell(column)), " ")
			switch {
			case len(lower) == 0:
				spanning = ""
			case text == "":
				text = spanning
			default:
				spanning = text
			}
			if text != "" && !slices.Contains(lower, text) {
				columns[column] = slices.Insert(lower, 0, text)
			}
		}
	}
	return columns
}

// isLowerTier tells the last row of a header from a section's title or an area.
func (h *header) isLowerTier(r row) bool {
	if h.isYears(r) {
		return true
	}
	headsCounts := false
	for i, heading := range h.headings {
		_, numeric := digits(r.cell(i))
		if numeric && heading.isCode() {
			return false
		}
		headsCounts = headsCounts || heading.isCount() && r.cell(i) != ""
	}
	return headsCounts && !h.hasCount(r)
}

func (h *header) isYears(r row) bool {
	for i, text := range r.cells {
		if text != "" && (!year.MatchString(text) || i < len(h.headings) && h.headings[i].isCode()) {
			return false
		}
	}
	return true
}

func (h *header) hasCount(r row) bool { return h.subjectsCounted([]row{r}) > 0 }

func (h *header) subjectsCounted(rows []row) int {
	var counted []subject
	for i, heading := range h.headings {
		if !heading.isCount() || slices.Contains(counted, heading.subject) {
			continue
		}
		if slices.ContainsFunc(rows, func(r row) bool { return parseCount(r.cell(i)) != noCount }) {
			counted = append(counted, heading.subject)
		}
	}
	return len(counted)
}

func (h *header) String() string { return quoted(headingTexts(h.headings, nil)) }

// headingTexts lists the headings of one kind, or all of them.
func headingTexts(headings []heading, isKind func(heading) bool) (texts []string) {
	for _, h := range headings {
		if h.text != "" && (isKind == nil || isKind(h)) {
			texts = append(texts, h.text)
		}
	}
	return texts
}

// explainNoHeader says what the likeliest row lacks.
func (v *vocabulary) explainNoHeader(rows []row) error {
	var likeliest []heading
	var number int
	widest := 1
	for _, r := range rows {
		headings, _ := v.read(stack([]row{r}))
		if len(r.filled()) > widest && slices.ContainsFunc(headings, heading.isKnown) {
			likeliest = headings
			number = r.number
			widest = len(r.filled())
		}
	}
	codes := headingTexts(likeliest, heading.isCode)
	counts := headingTexts(likeliest, heading.isCount)
	others := headingTexts(likeliest, func(h heading) bool { return !h.isKnown() })
	_, absent := matchMappings(v.given, likeliest)
	areas := strings.Join(schema.Names(v.areas), ", ")
	records := strings.Join(schema.Names(v.records), ", ")
	record := v.records[len(v.records)-1]
	switch {
	case likeliest == nil:
		return notATable("no row is a header with a column of area codes (%s) and a column of counts (%s); "+
			"rename the headings, or %s", areas, records, mappingAdvice("Total", record))
	case len(absent) > 0:
		return notATable("`control_columns` names %s, but row %d has the headings %s",
			quoted(absent), number, quoted(headingTexts(likeliest, nil)))
	case len(counts) == 0:
		return notATable("the counts are lacking: row %d has areas under %s, but no heading names one of %s; %s",
			number, quoted(codes), records, mappingAdvice(pick(others, len(others)-1, "Total"), record))
	}
	return notATable("the area codes are lacking: row %d has counts under %s, but no heading names one of %s; %s",
		number, quoted(counts), areas, mappingAdvice(pick(others, 0, "Code"), v.areas[len(v.areas)-1]))
}

func pick(texts []string, index int, otherwise string) string {
	if len(texts) == 0 {
		return otherwise
	}
	return texts[index]
}

func mappingAdvice(text string, e *schema.Entity) string {
	return fmt.Sprintf("say what a heading stands for, as in `control_columns={%q: %q}`", text, e.Name)
}
