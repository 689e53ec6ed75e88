package catalog

import (
	"context"
	"math"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// countersTried is how many variables are compared to find one with few categories.
const countersTried = 6

// tally is the number of records of an entity under one selection, and the term that counted them.
type tally struct {
	area    Area
	entity  *schema.Entity
	term    spc.Term
	records int
}

// total counts e by a constant or, where none can be defined, by a stored variable.
func (c *Catalog) total(ctx context.Context, area Area, e *schema.Entity) (tally, error) {
	t := tally{area: area, entity: e}
	style := c.style()
	isObserved := !area.Level.IsRoot() && !e.Selectable // a constant on records, under a selection
	style.StoredCounts = style.StoredCounts && !isObserved
	err := c.Runner.Ladder.Try(style, fallback.Steps(fallback.StoredCounts), func(style fallback.Style) error {
		t.term = spc.Constant(e, 1)
		if style.StoredCounts && c.counter(ctx, e) != nil {
			t.term = spc.Stored(c.counter(ctx, e))
		}
		task := runner.Task{Tabulation: spc.Freq(t.term), Subject: "the count of " + e.Name, Use: t.use}
		if err := c.Runner.Run(ctx, c.Select(area), task); err != nil || t.records > 0 {
			return err
		}
		// No later check could tell a table that was lost from an area that is empty.
		return c.Runner.Confirm(ctx, c.Select(area), task)
	})
	return t, err
}

func (t *tally) use(cells *freq.Cells) error {
	if cells.Total() > math.MaxInt32 {
		return fault.New(fault.Schema, "there are %d, more than RedEngine can return", cells.Total())
	}
	t.records = int(cells.Total())
	return nil
}

// counter chooses the stored variable to count e by, or nil. It should have few categories, as each makes a row.
func (c *Catalog) counter(ctx context.Context, e *schema.Entity) *schema.Variable {
	known := c.of[e]
	if known.Counter != "" {
		return e.VariableNamed(known.Counter)
	}
	isUnfit := func(v *schema.Variable) bool { return v == nil || v.Kind == schema.Real || HasOwnAlias(v) }
	candidates := slices.DeleteFunc(append([]*schema.Variable{codeVariable(e)}, e.Variables...), isUnfit)
	if len(candidates) == 0 {
		return nil
	}
	inhabited := slices.IndexFunc(known.Counts, func(count int32) bool { return count > 0 })
	if inhabited < 0 {
		return candidates[0]
	}
	selection := c.Select(c.Cover(e.Scope(), column.Span{Lo: inhabited, Hi: inhabited + 1}))
	fewest := math.MaxInt
	for _, v := range candidates[:min(len(candidates), countersTried)] {
		cells, err := c.Runner.Cells(ctx, selection, v.FullName(), spc.Freq(spc.Stored(v)))
		if err == nil && len(cells.Counts) < fewest {
			fewest = len(cells.Counts)
			known.Counter = v.Name
		}
	}
	return e.VariableNamed(known.Counter)
}

// byArea shares a total out among the areas of a level.
func (c *Catalog) byArea(ctx context.Context, total tally, level *schema.Entity) (counts []int32, err error) {
	err = c.Runner.Ladder.Try(c.style(), fallback.Steps(fallback.StoredCodes), func(style fallback.Style) error {
		counts, err = c.byKey(ctx, total, c.WitnessedKey(style, total.entity, level, total.area))
		return err
	})
	return counts, err
}

func (c *Catalog) byKey(ctx context.Context, total tally, key Key) (counts []int32, err error) {
	rows := c.Under(total.area, key.level)
	use := func(cells *freq.Cells) error {
		counts = make([]int32, rows.Len())
		for cell, count := range cells.Counts {
			row, err := key.RowAmong(rows, cells, 1, cell)
			if err != nil {
				return err
			}
			counts[row] += int32(count)
		}
		return cells.CheckTotal(total.records)
	}
	task := runner.Task{
		Tabulation: spc.Freq(append([]spc.Term{total.term}, key.Terms...)...),
		Subject:    "the count of " + total.entity.Name + " by " + key.level.Name,
		Use:        use,
	}
	err = c.Runner.Run(ctx, c.Select(total.area), task)
	return counts, err
}
