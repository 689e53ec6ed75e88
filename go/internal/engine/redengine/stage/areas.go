package stage

import (
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// areaTasks reads some rows of an area entity, each identified by its code. within holds them, and maybe more.
func (r *Records) areaTasks(within catalog.Area, table engine.Projection, rows column.Span) (tasks []runner.Task) {
	selected := r.catalog.Under(within, table.Entity).Len()
	for _, v := range table.Variables {
		if !r.request.CountOnly {
			keepValues := func(cells *freq.Cells, cellOf []uint32) error {
				return r.keepValues(v, rows.Lo, &cells.Dimensions[0], cellOf)
			}
			tasks = append(tasks, r.byCodeTask(v, selected, rows, keepValues))
		}
		if selected == rows.Len() {
			tasks = append(tasks, r.countTask(v, selected))
		} else {
			tasks = append(tasks, r.countByCodeTask(v, selected, rows))
		}
	}
	return tasks
}

// byCodeTask tabulates a variable by the codes of the selected areas, and gives use the cell of each of rows.
func (r *Records) byCodeTask(
	v *schema.Variable, selected int, rows column.Span, use func(cells *freq.Cells, cellOf []uint32) error,
) runner.Task {
	terms := append([]spc.Term{spc.Stored(v)}, r.catalog.KeyTerms(v.Entity, v.Entity)...)
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    v.FullName(),
		Rows:       withMargins(selected, len(terms)),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.Place(rows.Len(), func(cell int) (int, error) {
				row, err := r.catalog.RowAt(v.Entity, cells, 1, cell)
				if row < rows.Lo || row >= rows.Hi {
					return -1, err
				}
				return row - rows.Lo, err
			})
			if err != nil {
				return err
			}
			return use(cells, cellOf)
		},
	}
}

// countByCodeTask stands in for countTask where a one-way table would count the neighbours too.
func (r *Records) countByCodeTask(v *schema.Variable, selected int, rows column.Span) runner.Task {
	task := r.byCodeTask(v, selected, rows, func(cells *freq.Cells, cellOf []uint32) error {
		return r.keepCounts(v, &freq.Cells{
			Dimensions: []column.Values{*gather(&cells.Dimensions[0], cellOf)},
			Counts:     slices.Repeat([]int64{1}, len(cellOf)),
			Coding:     cells.Coding,
		})
	})
	task.Labels = true
	return task
}

// numberingTask checks, in one table of number by code, that the areas below a
// partition have the numbers by which their values and records will be placed.
func (r *Records) numberingTask(partition catalog.Area, e *schema.Entity) runner.Task {
	rows := r.catalog.Under(partition, e)
	keys := r.catalog.KeyTerms(e, e)
	terms := append([]spc.Term{spc.Number(e, partition.Level)}, keys...)
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    "the numbers of " + e.Name,
		Rows:       withMargins(rows.Len(), len(keys)),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			if err != nil {
				return err
			}
			for id, cell := range cellOf {
				row, err := r.catalog.RowAt(e, cells, 1, int(cell))
				if err != nil {
					return err
				}
				if row != rows.Lo+id {
					return fault.New(fault.Identity,
						"number %d is not the area that the engine listed in that place", id+1)
				}
			}
			return nil
		},
	}
}
