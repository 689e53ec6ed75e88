package controls

import (
	"context"
	"slices"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/schema"
)

// codeColumn reads full codes: from one column, or from a column of local codes and its parent's.
type codeColumn struct {
	index  int
	level  *level
	parent *codeColumn // nil where the column has full codes
}

func (c *codeColumn) code(row []string) string {
	text := cell(row, c.index)
	if c.level.present[text] && c.parent == nil {
		return text
	}
	if c.parent == nil {
		return restoreCode(text, c.level.width)
	}
	return c.parent.code(row) + restoreCode(text, c.level.width-c.parent.level.width)
}

// known counts the rows whose code is the dataset's.
func (c *codeColumn) known(rows [][]string) (n int) {
	for _, row := range rows {
		if cell(row, c.index) != "" && c.level.present[c.code(row)] {
			n++
		}
	}
	return n
}

// findCodes returns the column of the lowest level of area that the table has codes for.
func (t *publishedTable) findCodes(ctx context.Context, c *census, areas []*schema.Entity) (*codeColumn, error) {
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
		if other := byLevel[column.level.entity]; other != nil {
			return nil, t.twoColumns(other.index, i, "codes", column.level.entity)
		}
		byLevel[column.level.entity] = column
	}
	var lowest *codeColumn
	for _, area := range areas { // parents first
		column := byLevel[area]
		if column == nil {
			continue
		}
		if joined := (&codeColumn{column.index, column.level, byLevel[area.Parent]}); joined.known(t.rows) > column.known(t.rows) {
			*column = *joined
		}
		lowest = column
	}
	if lowest == nil {
		return nil, fault.New(fault.Usage, "no column under %q holds the dataset's area codes; add a column of codes, as `rxdb areas` lists them", t.header)
	}
	return lowest, nil
}

// bestLevel returns nil for a column that holds something else, such as names.
func (t *publishedTable) bestLevel(ctx context.Context, c *census, index int, candidates []*schema.Entity) (best *codeColumn, _ error) {
	most, tied := 0, false
	for _, area := range candidates {
		l, err := c.level(ctx, area)
		if err != nil {
			return nil, err
		}
		column := &codeColumn{index: index, level: l}
		switch n := column.known(t.rows); {
		case n > most || len(candidates) == 1 && t.hasNumbers(index):
			best, most, tied = column, n, false
		case n == most && n > 0:
			tied = true
		}
	}
	if tied {
		return nil, fault.New(fault.Usage, "the codes under %q fit more than one level of area; %s", t.header[index], mappingAdvice(t.header[index], best.level.entity))
	}
	return best, nil
}

func (t *publishedTable) hasNumbers(index int) bool {
	return slices.ContainsFunc(t.rows, func(row []string) bool {
		_, numeric := digits(cell(row, index))
		return numeric
	})
}
