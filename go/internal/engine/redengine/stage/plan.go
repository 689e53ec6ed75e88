// Package stage answers a request: it plans the tables, runs them, checks every cell
// and merges the batches by explicit ID into columns that can be read at any row.
package stage

import (
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/schema"
)

const (
	// DefaultWidth needs as few FREQ rows per value as width 1, in half the tables.
	DefaultWidth = 2
	// maxWidth already costs 256 rows a record.
	maxWidth = 8
	// typicalCategories sizes a one-way table before it has been seen.
	typicalCategories = 20
)

// job is the tables of one selection.
type job struct {
	area  catalog.Area
	tasks []runner.Task
}

// plan lists the jobs that fill r.
func (r *Records) plan() ([]job, error) {
	level := r.request.Areas.Level
	var byID, byCode []engine.Projection
	for _, table := range r.request.Tables {
		if e := table.Entity; e.IsRecord() || !e.Contains(level) && r.Selectable(level) && r.CanNumberWithin(level) {
			byID = append(byID, table)
		} else if len(table.Variables) > 0 {
			byCode = append(byCode, table)
		}
	}
	if len(byID) > 0 && !(r.Selectable(level) && r.CanNumberWithin(level)) {
		return nil, fault.New(fault.MissingCapability, "this RedEngine cannot select or number %s by %s; partition at another level", byID[0].Entity.Name, level.Name)
	}

	var jobs []job
	for _, span := range r.request.Areas.Spans {
		for row := span.Lo; row < span.Hi && len(byID) > 0; row++ {
			area := catalog.Area{Level: level, Row: row}
			jobs = append(jobs, job{area, r.partitionTasks(area, byID)})
		}
	}
	partitions := len(jobs)
	for _, table := range byCode {
		// The partitions' own variables ride along in their programs.
		if table.Entity == level && partitions > 0 {
			for i := range jobs[:partitions] {
				jobs[i].tasks = append(jobs[i].tasks, r.areaTasks(jobs[i].area, table, jobs[i].area.Areas().Spans[0])...)
			}
			continue
		}
		spans, err := engine.RowsOf(r.Catalog, r.request.Areas, table.Entity)
		if err != nil {
			return nil, err
		}
		for _, rows := range spans {
			area, err := r.Cover(table.Entity, rows)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, job{area, r.areaTasks(area, table, rows)})
		}
	}
	return jobs, nil
}

// partitionTasks reads the entities below one area, each record identified by its number within it.
func (r *Records) partitionTasks(area catalog.Area, tables []engine.Projection) (tasks []runner.Task) {
	var listed []*schema.Entity
	list := func(e *schema.Entity) {
		if e != area.Level && !e.IsRecord() && !slices.Contains(listed, e) && !r.request.CountOnly {
			listed, tasks = append(listed, e), append(tasks, r.numberingTask(area, e))
		}
	}
	for _, table := range tables {
		e, rows := table.Entity, r.Under(area, table.Entity)
		if rows.Len() == 0 {
			continue
		}
		if e.IsRecord() || len(table.Variables) > 0 {
			list(e.Scope())
		}
		if !r.request.CountOnly {
			if e.IsRecord() && (e.Parent != area.Level || len(table.Variables) == 0) {
				tasks = append(tasks, r.linkTask(area, e))
			}
			for batch := range slices.Chunk(table.Variables, r.request.BatchWidth) {
				tasks = append(tasks, r.batchTask(area, batch))
			}
		}
		for _, v := range table.Variables {
			tasks = append(tasks, r.countTask(v, rows.Len()))
		}
	}
	return tasks
}

// batchTask reads a few variables of every record in an area.
func (r *Records) batchTask(area catalog.Area, batch []*schema.Variable) runner.Task {
	e := batch[0].Entity
	rows, terms := r.Under(area, e), []spc.Term{spc.Number(e, area.Level)}
	for _, v := range batch {
		terms = append(terms, spc.Stored(v))
	}
	return runner.Task{
		Table: spc.Freq(terms...), Subject: strings.Join(schema.FullNames(batch), ", "), Rows: int64(rows.Len()) << len(batch),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			for i := 0; i < len(batch) && err == nil; i++ {
				err = r.keepValues(batch[i], r.localRow(e, rows.Lo), &cells.Dimensions[i+1], cellOf)
			}
			return err
		},
	}
}

// countTask is the one-way table that validation compares with what was written. It also brings the labels.
func (r *Records) countTask(v *schema.Variable, records int) runner.Task {
	return runner.Task{
		Table: spc.Freq(spc.Stored(v)), Subject: "the frequencies of " + v.FullName(), Labels: true, Rows: int64(min(records, typicalCategories)) + 1,
		Use: func(cells *freq.Cells) error {
			if err := cells.CheckTotal(records); err != nil {
				return err
			}
			return r.keepCounts(v, cells)
		},
	}
}
