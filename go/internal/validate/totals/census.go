package totals

import (
	"context"
	"fmt"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// census answers for the dataset's side of the comparison.
type census struct {
	dataset    *dataset.Dataset
	db         *duckdb.DB
	levels     map[*schema.Entity]*level
	countWhere Counter
}

// level is the areas of one entity.
type level struct {
	entity  *schema.Entity
	codes   []string
	present map[string]bool
	width   int // of a full code
}

func (c *census) level(ctx context.Context, area *schema.Entity) (*level, error) {
	if l, known := c.levels[area]; known {
		return l, nil
	}
	l := &level{entity: area, present: map[string]bool{}}
	if !area.IsRoot() {
		rows, err := c.rows(ctx, "SELECT %s FROM %s", area, area)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			code, _ := row[0].(string)
			l.codes = append(l.codes, code)
			l.present[code] = true
			l.width = max(l.width, len(code))
		}
	}
	c.levels[area] = l
	return l, nil
}

// counts is the dataset's side of a column, by the code of each area.
func (c *census) counts(ctx context.Context, area *schema.Entity, h heading) (map[string]int64, error) {
	if h.where != "" {
		counts, err := c.countWhere(ctx, c.dataset, area, h.entity, h.where)
		return counts, inMapping(h.text, err)
	}
	rows, err := c.rows(ctx, "SELECT %s, count(*) FROM %s GROUP BY 1", area, h.entity)
	counts := map[string]int64{}
	for _, row := range rows {
		code, _ := row[0].(string)
		counts[code] = row[1].(int64)
	}
	return counts, err
}

// rows runs a query that takes the column of an area's codes and the table of e.
func (c *census) rows(ctx context.Context, format string, area, e *schema.Entity) ([][]any, error) {
	t := c.dataset.Table(e)
	codes := duckdb.Name(t.Columns[t.Find(layout.Code, area)].Name)
	rows, err := c.db.Rows(ctx, fmt.Sprintf(format, codes, duckdb.Name(e.Name)))
	if fault.KindOf(err) == fault.Usage {
		err = fault.New(fault.OutputCorruption, "cannot count the rows of %s: %v", e.Name, err)
	}
	return rows, err
}
