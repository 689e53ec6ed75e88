package stage

import (
	"slices"
	"strings"

	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

// typicalCategories sizes a one-way table before it has been seen.
const typicalCategories = 20

// recordTasks reads a record entity, each row identified by its number within the job's area. Links come first.
func (a *attempt) recordTasks(table piece) (tasks []runner.Task) {
	e := table.Entity
	rows := a.rowsIn(a.area, e)
	if rows.Len() == 0 {
		return nil
	}
	if a.values {
		// Records straight below the area need no links, and any batch of variables checks their numbers.
		batchesSuffice := e.Parent == a.area.Level && len(table.Variables) > 0
		if !batchesSuffice {
			tasks = append(tasks, a.linkTask(e))
		}
		for batch := range slices.Chunk(table.Variables, a.widthFor(a.style, rows.Len())) {
			tasks = append(tasks, a.batchTask(batch))
		}
	}
	if a.counts {
		for _, v := range table.Variables {
			tasks = append(tasks, a.countTask(v, rows.Len()))
		}
	}
	return tasks
}

// batchTask reads a few variables of every record.
func (a *attempt) batchTask(batch []*schema.Variable) runner.Task {
	e := batch[0].Entity
	rows := a.rowsIn(a.area, e)
	terms := []spc.Term{spc.Number(e, a.area.Level)}
	for _, v := range batch {
		terms = append(terms, spc.Stored(v))
	}
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    strings.Join(schema.FullNames(batch), ", "),
		Rows:       withMargins(rows.Len(), len(batch)),
		Use: func(cells *freq.Cells) error {
			byID, err := cells.ByID(rows.Len())
			if err != nil {
				return err
			}
			cellOf := a.inRowOrder(e, byID)
			for i, v := range batch {
				if err := a.keepValues(v, rows.Lo, &cells.Dimensions[i+1], cellOf); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// countTask is the one-way table that validation compares with what was written. It also brings the labels.
func (a *attempt) countTask(v *schema.Variable, records int) runner.Task {
	return runner.Task{
		Tabulation: spc.Freq(spc.Stored(v)),
		Subject:    "the frequencies of " + v.FullName(),
		Labels:     true,
		Rows:       int64(min(records, typicalCategories)) + 1,
		Use: func(cells *freq.Cells) error {
			if err := cells.CheckTotal(records); err != nil {
				return err
			}
			a.noteReals(v, cells)
			return a.keepCounts(v, cells)
		},
	}
}

func (a *attempt) keepCounts(v *schema.Variable, cells *freq.Cells) error {
	coding := cells.Coding
	cells.Coding = schema.Coding{}
	where, err := a.store.encode(cells)
	if err == nil {
		a.add(v, stagedColumn{counts: []extent{where}, coding: coding})
	}
	return err
}
