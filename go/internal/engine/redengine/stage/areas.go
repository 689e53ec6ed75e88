package stage

import (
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
	e, selected := table.Entity, r.Under(within, table.Entity).Len()
	keys := r.KeyTerms(e, e)
	for _, v := range table.Variables {
		byCode := runner.Task{Table: spc.Freq(append([]spc.Term{spc.Stored(v)}, keys...)...), Subject: v.FullName(), Rows: int64(selected) << (len(keys) + 1)}
		place := func(cells *freq.Cells) ([]uint32, error) {
			return cells.Place(rows.Len(), func(cell int) (int, error) {
				row, err := r.RowAt(e, cells, 1, cell)
				if row < rows.Lo || row >= rows.Hi {
					return -1, err
				}
				return row - rows.Lo, err
			})
		}
		if !r.request.CountOnly {
			byCode.Use = func(cells *freq.Cells) error {
				cellOf, err := place(cells)
				if err != nil {
					return err
				}
				return r.keepValues(v, rows.Lo, &cells.Dimensions[0], cellOf)
			}
			tasks = append(tasks, byCode)
		}
		if selected == rows.Len() {
			tasks = append(tasks, r.countTask(v, selected))
			continue
		}
		// A one-way table would count the neighbours too, so the second count is by code as well.
		byCode.Labels, byCode.Use = true, func(cells *freq.Cells) error {
			cellOf, err := place(cells)
			if err != nil {
				return err
			}
			own := &freq.Cells{Dimensions: []column.Values{*gather(&cells.Dimensions[0], cellOf)}, Coding: cells.Coding}
			for range cellOf {
				own.Counts = append(own.Counts, 1)
			}
			return r.keepCounts(v, own)
		}
		tasks = append(tasks, byCode)
	}
	return tasks
}

// numberingTask checks, in one table of number by code, that the areas below a
// partition have the numbers by which their values and records will be placed.
func (r *Records) numberingTask(partition catalog.Area, e *schema.Entity) runner.Task {
	rows, keys := r.Under(partition, e), r.KeyTerms(e, e)
	return runner.Task{
		Table:   spc.Freq(append([]spc.Term{spc.Number(e, partition.Level)}, keys...)...),
		Subject: "the numbers of " + e.Name, Rows: int64(rows.Len()) << len(keys),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			for id, cell := range cellOf {
				row, err := r.RowAt(e, cells, 1, int(cell))
				if err != nil {
					return err
				}
				if row != rows.Lo+id {
					return fault.New(fault.Identity, "number %d is not the area that the engine listed in that place", id+1)
				}
			}
			return err
		},
	}
}
