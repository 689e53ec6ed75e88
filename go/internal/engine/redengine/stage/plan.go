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

// withMargins estimates a table's FREQ rows: the totals of each further dimension double its cells.
func withMargins(cells, dimensions int) int64 { return int64(cells) << dimensions }

// sortTables parts the tables whose rows are told apart by their numbers from those that go by their codes.
func (r *Records) sortTables() (byID, byCode []engine.Projection, err error) {
	level := r.request.Areas.Level
	canNumber := r.catalog.Selectable(level) && r.catalog.CanNumberWithin(level)
	for _, table := range r.request.Tables {
		e := table.Entity
		liesBelow := !e.Contains(level)
		switch {
		case e.IsRecord() && !canNumber:
			return nil, nil, fault.New(fault.MissingCapability,
				"this RedEngine cannot select or number %s by %s; partition at another level", e.Name, level.Name)
		case e.IsRecord(), liesBelow && canNumber:
			byID = append(byID, table)
		case len(table.Variables) > 0:
			byCode = append(byCode, table)
		}
	}
	return byID, byCode, nil
}

// plan lists the jobs that fill r.
func (r *Records) plan() ([]job, error) {
	byID, byCode, err := r.sortTables()
	if err != nil {
		return nil, err
	}
	partitions := r.partitionJobs(byID)
	var others []job
	for _, table := range byCode {
		// The partitions' own variables ride along in their programs.
		if table.Entity == r.request.Areas.Level && len(partitions) > 0 {
			for i, partition := range partitions {
				riders := r.areaTasks(partition.area, table, partition.area.Span())
				partitions[i].tasks = append(partition.tasks, riders...)
			}
			continue
		}
		jobs, err := r.areaJobs(table)
		if err != nil {
			return nil, err
		}
		others = append(others, jobs...)
	}
	return append(partitions, others...), nil
}

// partitionJobs reads some tables in each of the requested areas.
func (r *Records) partitionJobs(tables []engine.Projection) (jobs []job) {
	if len(tables) == 0 {
		return nil
	}
	for _, span := range r.request.Areas.Spans {
		for row := span.Lo; row < span.Hi; row++ {
			area := catalog.Area{Level: r.request.Areas.Level, Row: row}
			jobs = append(jobs, job{area: area, tasks: r.partitionTasks(area, tables)})
		}
	}
	return jobs
}

// areaJobs reads each run of an area entity's requested rows, within the smallest area that holds it.
func (r *Records) areaJobs(table engine.Projection) ([]job, error) {
	spans, err := engine.RowsOf(r.catalog, r.request.Areas, table.Entity)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, rows := range spans {
		area, err := r.catalog.Cover(table.Entity, rows)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{area: area, tasks: r.areaTasks(area, table, rows)})
	}
	return jobs, nil
}

// partitionTasks reads the entities below one area, each record identified by its number within it.
func (r *Records) partitionTasks(area catalog.Area, tables []engine.Projection) (tasks []runner.Task) {
	numbered := map[*schema.Entity]bool{area.Level: true} // the levels whose numbering needs no further check
	for _, table := range tables {
		e := table.Entity
		rows := r.catalog.Under(area, e)
		if rows.Len() == 0 {
			continue
		}
		if !r.request.CountOnly {
			placesRows := e.IsRecord() || len(table.Variables) > 0
			if placesRows && !numbered[e.Scope()] {
				numbered[e.Scope()] = true
				tasks = append(tasks, r.numberingTask(area, e.Scope()))
			}
			tasks = append(tasks, r.valueTasks(area, table)...)
		}
		for _, v := range table.Variables {
			tasks = append(tasks, r.countTask(v, rows.Len()))
		}
	}
	return tasks
}

// valueTasks reads a table's links and variables within one area.
func (r *Records) valueTasks(area catalog.Area, table engine.Projection) (tasks []runner.Task) {
	e := table.Entity
	// Records straight below the area need no links, and any batch of variables checks their numbers.
	batchesSuffice := e.Parent == area.Level && len(table.Variables) > 0
	if e.IsRecord() && !batchesSuffice {
		tasks = append(tasks, r.linkTask(area, e))
	}
	for batch := range slices.Chunk(table.Variables, r.request.BatchWidth) {
		tasks = append(tasks, r.batchTask(area, batch))
	}
	return tasks
}

// batchTask reads a few variables of every record in an area.
func (r *Records) batchTask(area catalog.Area, batch []*schema.Variable) runner.Task {
	e := batch[0].Entity
	rows := r.catalog.Under(area, e)
	terms := []spc.Term{spc.Number(e, area.Level)}
	for _, v := range batch {
		terms = append(terms, spc.Stored(v))
	}
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    strings.Join(schema.FullNames(batch), ", "),
		Rows:       withMargins(rows.Len(), len(batch)),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			if err != nil {
				return err
			}
			first := r.localRow(e, rows.Lo)
			for i, v := range batch {
				if err := r.keepValues(v, first, &cells.Dimensions[i+1], cellOf); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// countTask is the one-way table that validation compares with what was written. It also brings the labels.
func (r *Records) countTask(v *schema.Variable, records int) runner.Task {
	return runner.Task{
		Tabulation: spc.Freq(spc.Stored(v)),
		Subject:    "the frequencies of " + v.FullName(),
		Labels:     true,
		Rows:       int64(min(records, typicalCategories)) + 1,
		Use: func(cells *freq.Cells) error {
			if err := cells.CheckTotal(records); err != nil {
				return err
			}
			return r.keepCounts(v, cells)
		},
	}
}
