package totals

import (
	"context"
	"regexp"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

var codeWithLetters = regexp.MustCompile(`^[A-Za-z]{1,3}-?\d[0-9A-Za-z]*$|^\d+[A-Za-z][0-9A-Z]*$`)

// codeColumn reads full codes: from one column, or from a column of local codes and its parent's.
type codeColumn struct {
	index  int
	level  *level
	parent *codeColumn // nil where the column has full codes
}

func (c *codeColumn) code(r row) string {
	text := r.cell(c.index)
	if c.level.present[text] && c.parent == nil {
		return text
	}
	if c.parent == nil {
		return restoreCode(text, c.level.width)
	}
	return c.parent.code(r) + restoreCode(text, c.level.width-c.parent.level.width)
}

// knows reports whether the row's code is the dataset's.
func (c *codeColumn) knows(r row) bool { return r.cell(c.index) != "" && c.level.present[c.code(r)] }

// hasCode tells a code, known or not, from a blank or from words.
func (c *codeColumn) hasCode(r row) bool {
	text, numeric := digits(r.cell(c.index))
	return numeric || c.knows(r) || codeWithLetters.MatchString(text)
}

func countRows(rows []row, fits func(row) bool) (n int) {
	for _, r := range rows {
		if fits(r) {
			n++
		}
	}
	return n
}

// findCodes returns a column for each level of area that the table has codes for, parents first.
func (t *publishedTable) findCodes(ctx context.Context, c *census, areas []*schema.Entity) ([]*codeColumn, error) {
	byLevel := map[*schema.Entity]*codeColumn{}
	for i, h := range t.headings {
		if !h.isCode() {
			continue
		}
		candidates := areas
		if !h.someCode {
			candidates = []*schema.Entity{h.entity}
		}
		column, err := t.bestLevel(ctx, c, i, candidates)
		if err != nil {
			return nil, err
		}
		if column == nil {
			continue
		}
		area := column.level.entity
		byLevel[area], err = t.betterCodes(byLevel[area], column)
		if err != nil {
			return nil, err
		}
	}
	var columns []*codeColumn
	for _, area := range areas {
		column := byLevel[area]
		if column == nil {
			continue
		}
		t.fillParents(column, columns)
		joined := &codeColumn{column.index, column.level, byLevel[area.Parent]}
		if countRows(t.body, joined.knows) > countRows(t.body, column.knows) {
			*column = *joined
		}
		columns = append(columns, column)
	}
	if columns == nil {
		return nil, notATable("no column under %s holds the dataset's area codes; "+
			"add a column of codes, as `rxdb areas` lists them, or name it in `control_columns`", t.header)
	}
	return columns, nil
}

// fillParents repeats the code of a parent that is written once, or merged, beside its areas.
func (t *publishedTable) fillParents(child *codeColumn, parents []*codeColumn) {
	for _, parent := range parents {
		last := ""
		for i, r := range t.body {
			switch {
			case parent.hasCode(r):
				last = r.cell(parent.index)
			case r.cell(parent.index) == "" && r.cell(child.index) != "" && child.hasCode(r):
				cells := append(r.cells, make([]string, max(0, parent.index+1-len(r.cells)))...)
				cells[parent.index] = last
				t.body[i].cells = cells
			}
		}
	}
}

// betterCodes chooses between two columns for one level, where one has only local codes or both say the same.
func (t *publishedTable) betterCodes(first, second *codeColumn) (*codeColumn, error) {
	if first == nil || countRows(t.body, first.knows) == 0 {
		return second, nil
	}
	if slices.ContainsFunc(t.body, func(r row) bool { return second.knows(r) && second.code(r) != first.code(r) }) {
		return nil, t.twoColumns(first.index, second.index, "codes", first.level.entity)
	}
	return first, nil
}

// bestLevel returns nil for a column that holds something else, such as names.
func (t *publishedTable) bestLevel(
	ctx context.Context, c *census, index int, candidates []*schema.Entity,
) (best *codeColumn, _ error) {
	most := 0
	tied := false
	for _, area := range candidates {
		l, err := c.level(ctx, area)
		if err != nil {
			return nil, err
		}
		column := &codeColumn{index: index, level: l}
		known := countRows(t.body, column.knows)
		switch {
		case known > most || len(candidates) == 1 && t.isMostlyNumbers(index):
			best, most, tied = column, known, false
		case known == most && known > 0:
			// Where other rows fit this level, the column has the codes of both.
			tied = !slices.ContainsFunc(t.body, func(r row) bool { return column.knows(r) && !best.knows(r) })
			if !tied {
				best = column
			}
		}
	}
	if tied {
		text := t.headings[index].text
		return nil, fault.New(fault.Usage, "the codes under %q fit more than one level of area; %s",
			text, mappingAdvice(text, best.level.entity))
	}
	return best, nil
}

func (t *publishedTable) isMostlyNumbers(index int) bool {
	filled := func(r row) bool { return r.cell(index) != "" && t.hasCount(r) }
	numbers := countRows(t.body, func(r row) bool {
		_, numeric := digits(r.cell(index))
		return numeric && filled(r)
	})
	return 2*numbers > countRows(t.body, filled)
}
