package totals

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// line is a row under the header, taken apart.
type line struct {
	row
	code     string // full, and of the table's level
	upper    *place // the lowest other area that the row has a code for
	counts   tally
	filledIn bool // some count is written, readably or not
	labels   []label
}

// place is an area above the table's level. The nation has no level.
type place struct {
	level *level
	code  string
}

func (l *line) isPart() bool { return slices.ContainsFunc(l.labels, label.isPart) }

func (l *line) hasLabel(kind labelKind) bool {
	return slices.ContainsFunc(l.labels, func(other label) bool { return other.kind == kind })
}

func (l *line) refuse(format string, args ...any) error {
	return fault.New(fault.Usage, "%s", l.listed(fmt.Sprintf(format, args...)))
}

func (r row) listed(reason string) Row { return Row{r.number, r.String(), reason} }

// readLines returns the rows that may bear on an area, and those that plainly do not.
func (t *publishedTable) readLines() (lines []*line, notes []row) {
	splitsBy := make([]labelKind, len(t.headings))
	for i, h := range t.headings {
		splitsBy[i] = h.splitsBy()
	}
	lastCounts := len(t.body) - 1
	for lastCounts >= 0 && !t.hasCount(t.body[lastCounts]) {
		lastCounts--
	}
	seen := map[string]bool{}
	kinds := map[string]labelKind{}
	for i, r := range t.body {
		l := t.readLine(r, splitsBy, kinds)
		repeatsHeader := slices.ContainsFunc(t.rows[t.start:t.end], func(h row) bool {
			return slices.Equal(h.cells, r.cells)
		})
		isCaption := l.code == "" && !l.counts.isReadable() && l.hasLabel(captionLabel)
		isFootnote := l.isNumberedNote() && (seen[l.code] || i > lastCounts && !t.level.present[l.code])
		isRule := len(words(r.String())) == 0 // dashes alone are no counts
		if repeatsHeader || isCaption || isFootnote || isRule {
			notes = append(notes, r)
			continue
		}
		seen[l.code] = true
		lines = append(lines, l)
	}
	learnParts(lines)
	return lines, notes
}

// isNumberedNote recognises a sentence whose number stands in the column of codes.
func (l *line) isNumberedNote() bool {
	const longestName = 5 // in words
	cells := l.filled()
	if len(cells) != 2 || len(cells[0]) != 1 || l.counts.isReadable() {
		return false
	}
	length := len(words(cells[1]))
	return length > longestName || length > 1 && strings.HasSuffix(cells[1], ".")
}

// readLine remembers in kinds the labels that it has met, since long tables repeat them.
func (t *publishedTable) readLine(r row, splitsBy []labelKind, kinds map[string]labelKind) *line {
	l := &line{row: r}
	taken := slices.Clone(t.countColumns)
	for _, column := range t.countColumns {
		l.counts = append(l.counts, parseCount(r.cell(column)))
		l.filledIn = l.filledIn || r.cell(column) != ""
	}
	if t.codes.hasCode(r) {
		l.code = t.codes.code(r)
		taken = append(taken, t.codes.index)
	}
	for _, column := range t.upperCodes {
		if column.hasCode(r) {
			l.upper = &place{column.level, column.code(r)}
			taken = append(taken, column.index)
		}
	}
	for i, text := range r.cells[:min(len(r.cells), len(splitsBy))] {
		isFigure := splitsBy[i] == nameLabel && (figure.MatchString(text) || figure.MatchString(withoutFootnote(text)))
		if text == "" || isFigure || slices.Contains(taken, i) {
			continue
		}
		kind, met := kinds[text]
		if !met {
			kind = kindOfLabel(text)
			kinds[text] = kind
		}
		if kind != totalLabel && splitsBy[i] != nameLabel {
			kind = splitsBy[i]
		}
		words := phrase(withoutFootnote(text))
		if words != "" {
			l.labels = append(l.labels, label{i, words, kind})
		}
	}
	return l
}

// checkNumbers refuses a row that is to be compared but is not plain. Blanks will do where other rows fill them.
func (t *publishedTable) checkNumbers(l *line, sum tally) error {
	overflows := len(l.cells) > len(t.headings) && parseCount(l.cells[len(l.cells)-1]) != noCount
	if overflows && t.delimiter != "" {
		return l.refuse("has more numbers than the header has columns; put quotes round any that hold a %q",
			t.delimiter)
	}
	for i, column := range t.countColumns {
		text := l.cell(column)
		if l.counts[i] != noCount || text == "" && sum[i] != noCount {
			continue
		}
		hint := ""
		if text == "" && t.name != "" {
			hint = "; if it is a formula, save the workbook from a spreadsheet, which stores the result"
		}
		return l.refuse("has %q under %q, where a whole number in full belongs%s", text, t.headings[column].text, hint)
	}
	return nil
}

// saysTotal is true of "Total" and "Total Norte", but not of a place's name with "Total" in the column for sex.
func (l *line) saysTotal() bool {
	for _, other := range l.labels {
		if other.isName() && hasAny(strings.Fields(other.text), []string{"total", "totales", "subtotal"}) {
			return true
		}
	}
	return l.hasLabel(totalLabel) && !l.hasLabel(nameLabel)
}
