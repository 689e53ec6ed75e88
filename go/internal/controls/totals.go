package controls

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/schema"
)

// headerDepth is how many rows of titles may come before the header.
const headerDepth = 100

// totals is the published side of the comparison.
type totals struct {
	level    *level
	entities []*schema.Entity
	codes    []string           // in the file's order
	counts   map[string][]int64 // by code, one for each of entities
	used     map[string]string
	ignored  []string
}

// publishedTable is a sheet from its header down.
type publishedTable struct {
	sheet
	header   []string
	headings []heading
}

func mappingAdvice(text string, e *schema.Entity) string {
	return fmt.Sprintf("say what a heading stands for with control_columns (--control-columns %q)", text+"="+e.Name)
}

func (t *publishedTable) twoColumns(first, second int, what string, e *schema.Entity) error {
	return fault.New(fault.Usage, "both %q and %q may be %s of %s; %s", t.header[first], t.header[second], what, e.Name, mappingAdvice(t.header[first], e))
}

func readTotals(ctx context.Context, c *census, request Request) (*totals, error) {
	v, err := newVocabulary(c.dataset.Schema, request.Columns)
	if err != nil {
		return nil, err
	}
	path, err := copyAsUTF8(request.Path)
	defer os.Remove(path)
	if err != nil {
		return nil, err
	}
	for _, delimiter := range delimiters {
		s, err := readSheet(ctx, c.db, path, delimiter, headerDepth, maxColumns)
		if err != nil && fault.KindOf(err) != fault.Usage {
			return nil, err
		}
		top := findHeader(s, v)
		if top == nil {
			continue
		}
		// One column more than the header shows a number that the delimiter has split.
		if s, err = readSheet(ctx, c.db, path, delimiter, maxSheetBytes, len(top.header)+1); err != nil {
			return nil, err
		}
		s.rows = s.rows[slices.IndexFunc(s.rows, func(row []string) bool { return slices.Equal(row, top.header) })+1:]
		if len(s.rows) == 0 {
			return nil, fault.New(fault.Usage, "there are no rows under the header %q", top.header)
		}
		t := &publishedTable{*s, top.header, top.headings}
		codes, err := t.findCodes(ctx, c, v.areas)
		if err != nil {
			return nil, err
		}
		return t.totals(codes)
	}
	last := v.records[len(v.records)-1]
	return nil, fault.New(fault.Usage, "no row is a header with a column of area codes (%s) and a column of counts (%s); rename the headings, or %s",
		strings.Join(schema.Names(v.areas), ", "), strings.Join(schema.Names(v.records), ", "), mappingAdvice("Total", last))
}

// findHeader takes the last row that could be a header before the counts start, since a title can look like one.
func findHeader(s *sheet, v *vocabulary) (t *publishedTable) {
	for _, row := range s.rows {
		if t != nil && t.hasCount(row) {
			break
		}
		if headings, ok := v.read(row); ok {
			t = &publishedTable{header: row, headings: headings}
		}
	}
	return t
}

func (t *publishedTable) hasCount(row []string) bool {
	for i, h := range t.headings {
		if _, ok := parseCount(cell(row, i)); ok && h.isCount() {
			return true
		}
	}
	return false
}

// isArea tells an area's row from a note, a repeated header or a total.
func (t *publishedTable) isArea(row []string, codes *codeColumn) bool {
	text := cell(row, codes.index)
	if _, numeric := digits(text); text != "" && codes.level.present[codes.code(row)] || numeric && strings.Trim(text, "0") != "" {
		return true
	}
	isTotal := slices.ContainsFunc(row, func(text string) bool {
		return slices.ContainsFunc(words(text), func(word string) bool { return hasStem(word, []string{"total", "subtotal"}) })
	})
	return t.hasCount(row) && !isTotal
}

func (t *publishedTable) totals(codes *codeColumn) (*totals, error) {
	out := &totals{level: codes.level, counts: map[string][]int64{}, used: map[string]string{}, ignored: []string{}}
	for column := codes; column != nil; column = column.parent {
		out.used[t.header[column.index]] = column.level.entity.Name
	}
	var columns []int
	for i, h := range t.headings {
		switch earlier := slices.Index(out.entities, h.entity); {
		case !h.isCount():
			if out.used[t.header[i]] == "" && t.header[i] != "" {
				out.ignored = append(out.ignored, t.header[i])
			}
		case earlier >= 0:
			return nil, t.twoColumns(columns[earlier], i, "counts", h.entity)
		case !codes.level.entity.Contains(h.entity):
			return nil, fault.New(fault.Usage, "%q counts %s, which does not lie within %s", t.header[i], h.entity.Name, codes.level.entity.Name)
		default:
			columns, out.entities, out.used[t.header[i]] = append(columns, i), append(out.entities, h.entity), h.entity.Name
		}
	}
	for _, row := range t.rows {
		if !t.isArea(row, codes) {
			continue
		}
		code := codes.code(row)
		counts, err := t.readRow(row, codes.index, columns)
		if err == nil && out.counts[code] != nil {
			err = fmt.Errorf("repeats the code %s; give each %s one row, under its full code or beside its parents' codes", code, codes.level.entity.Name)
		}
		if err != nil {
			return nil, fault.New(fault.Usage, "the row %q %v", strings.Join(row, t.delimiter), err)
		}
		out.codes, out.counts[code] = append(out.codes, code), counts
	}
	if len(out.codes) == 0 {
		return nil, fault.New(fault.Usage, "there are no areas under the header %q", t.header)
	}
	return out, nil
}

func (t *publishedTable) readRow(row []string, codeColumn int, countColumns []int) ([]int64, error) {
	if cell(row, codeColumn) == "" {
		return nil, fmt.Errorf("has counts but no code under %q", t.header[codeColumn])
	}
	if _, split := parseCount(row[len(row)-1]); split && len(row) > len(t.header) {
		return nil, fmt.Errorf("has more numbers than the header has columns; put quotes round any that hold a %q", t.delimiter)
	}
	counts := make([]int64, len(countColumns))
	for i, column := range countColumns {
		var ok bool
		if counts[i], ok = parseCount(cell(row, column)); !ok {
			return nil, fmt.Errorf("has %q under %q, where a whole number in full belongs", cell(row, column), t.header[column])
		}
	}
	return counts, nil
}
