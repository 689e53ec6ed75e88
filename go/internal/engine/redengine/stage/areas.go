package stage

import (
	"slices"

	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// areaTasks reads some rows of an area entity, each identified by its code.
func (a *attempt) areaTasks(table piece) (tasks []runner.Task) {
	selected := a.catalog.Under(a.area, table.Entity)
	rows := selected.Intersect(table.areas)
	if rows.Len() == 0 {
		return nil
	}
	for _, v := range table.Variables {
		if a.values {
			keepValues := func(cells *freq.Cells, cellOf []uint32) error {
				return a.keepValues(v, rows.Lo, &cells.Dimensions[0], cellOf)
			}
			tasks = append(tasks, a.byCodeTask(v, rows, keepValues))
		}
		switch {
		case !a.counts:
		case selected == rows:
			tasks = append(tasks, a.countTask(v, rows.Len()))
		default:
			tasks = append(tasks, a.countByCodeTask(v, rows))
		}
	}
	return tasks
}

// byCodeTask tabulates a variable by the codes of the selected areas, and gives use the cell of each of rows.
func (a *attempt) byCodeTask(
	v *schema.Variable, rows column.Span, use func(cells *freq.Cells, cellOf []uint32) error,
) runner.Task {
	e := v.Entity
	selected := a.catalog.Under(a.area, e)
	key := a.catalog.KeyOf(a.style, e, e, a.area)
	if e == a.area.Level {
		key = a.catalog.WitnessedKey(a.style, e, e, a.area)
	}
	return runner.Task{
		Tabulation: spc.Freq(append([]spc.Term{spc.Stored(v)}, key.Terms...)...),
		Subject:    v.FullName(),
		Rows:       withMargins(selected.Len(), len(key.Terms)) + int64(selected.Len()),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.Place(selected.Len(), func(cell int) (int, error) {
				return key.RowAmong(selected, cells, 1, cell)
			})
			if err != nil {
				return err
			}
			return use(cells, cellOf[rows.Lo-selected.Lo:rows.Hi-selected.Lo])
		},
	}
}

// countByCodeTask stands in for countTask where a one-way table would count the neighbours too.
func (a *attempt) countByCodeTask(v *schema.Variable, rows column.Span) runner.Task {
	task := a.byCodeTask(v, rows, func(cells *freq.Cells, cellOf []uint32) error {
		a.noteReals(v, cells)
		return a.keepCounts(v, &freq.Cells{
			Dimensions: []column.Values{*gather(&cells.Dimensions[0], cellOf)},
			Counts:     slices.Repeat([]int64{1}, len(cellOf)),
			Coding:     cells.Coding,
		})
	})
	task.Labels = true
	return task
}
