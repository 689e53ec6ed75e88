// Package stage answers a request: it plans the tables, runs them, checks every cell
// and merges the batches by explicit ID into columns that can be read at any row.
package stage

import (
	"cmp"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const (
	// DefaultWidth needs as few FREQ rows per value as width 1, in half the tables.
	DefaultWidth = 2
	// maxWidth already costs 256 rows a record.
	maxWidth = 8
	// dearTable is the seconds for a table from which one-way tables are worth a program of their own.
	dearTable = 0.01
)

// job is what is read under one selection.
type job struct {
	area   catalog.Area
	tables []piece
	// What is wanted of the tables: their values and links, their one-way counts, or both.
	values, counts bool
}

// piece is a table within a job.
type piece struct {
	engine.Projection
	// areas are the rows that are wanted of an area entity. The job's area may hold more.
	areas column.Span
}

// plan lists the jobs that fill r.
func (r *Records) plan() (jobs []job, err error) {
	level := r.request.Areas.Level
	hasRecords := len(r.nestings) > 0
	var inPartitions []piece
	for _, table := range r.request.Tables {
		e := table.Entity
		switch {
		case !e.IsRecord() && len(table.Variables) == 0:
		case e.IsRecord() && !r.catalog.Selectable(level) && r.catalog.NextLevel(level, e) == nil:
			return nil, fault.New(fault.MissingCapability,
				"this RedEngine cannot select %s by %s; select at a higher level", e.Name, level.Name)
		case e.IsRecord(), hasRecords && level.Contains(e) && r.catalog.Selectable(level):
			inPartitions = append(inPartitions, piece{Projection: table, areas: column.Span{Hi: r.catalog.Rows(e)}})
		default:
			if jobs, err = r.addAreaJobs(jobs, table); err != nil {
				return nil, err
			}
		}
	}
	var partitions []job
	for _, j := range r.partitionJobs(inPartitions) {
		partitions = append(partitions, r.fit(j)...)
	}
	return append(partitions, jobs...), nil
}

// addAreaJobs reads each run of an area entity's requested rows, within the smallest area that holds it.
// A run joins the last job, if that has the same area and other tables.
func (r *Records) addAreaJobs(jobs []job, table engine.Projection) ([]job, error) {
	spans, err := engine.RowsOf(r.catalog, r.request.Areas, table.Entity)
	for i, rows := range spans {
		area := r.catalog.Cover(table.Entity, rows)
		if i > 0 || len(jobs) == 0 || jobs[len(jobs)-1].area != area {
			jobs = append(jobs, job{area: area, values: !r.request.CountOnly, counts: true})
		}
		last := &jobs[len(jobs)-1]
		last.tables = append(last.tables, piece{Projection: table, areas: rows})
	}
	return jobs, err
}

// partitionJobs reads some tables in each of the requested areas.
// Where tables are dear, the one-way tables run in the largest areas that the request holds whole.
func (r *Records) partitionJobs(tables []piece) (jobs []job) {
	areas := r.request.Areas
	perTable, _ := r.catalog.Runner.MarginalCosts()
	sharesCounts := perTable >= dearTable
	var shared catalog.Area
	for _, area := range catalog.Each(areas.Level, areas.Spans...) {
		own := job{area: area, tables: tables, values: !r.request.CountOnly, counts: true}
		if around := r.largestWithinRequest(area); sharesCounts && around != area {
			own.counts = false
			if around != shared {
				shared = around
				jobs = append(jobs, job{area: around, tables: tables, counts: true})
			}
		}
		jobs = append(jobs, own)
	}
	return jobs
}

// largestWithinRequest is the highest selectable area that holds this one and others, all of them requested.
func (r *Records) largestWithinRequest(area catalog.Area) catalog.Area {
	largest := area
	for _, level := range r.catalog.SelectableAbove(area.Level) {
		around := r.catalog.Above(area, level)
		held := r.catalog.Under(around, area.Level)
		if held.Len() > 1 && column.Covers(r.request.Areas.Spans, held) {
			largest = around
		}
	}
	return largest
}

// fit splits a job whose area the engine cannot select, or is known to find too large.
func (r *Records) fit(j job) (jobs []job) {
	tooLarge := j.values && r.mostRecords(j) > r.catalog.Runner.Ladder.Style().MaxRecords
	if r.catalog.Selectable(j.area.Level) && !tooLarge {
		return []job{j}
	}
	smaller, canSplit := r.split(j)
	if !canSplit {
		return []job{j}
	}
	for _, part := range smaller {
		jobs = append(jobs, r.fit(part)...)
	}
	return jobs
}

// split hands each table to the areas one level down. Those that have no such level stay together in this area.
func (r *Records) split(j job) (jobs []job, canSplit bool) {
	var levels []*schema.Entity
	tablesAt := map[*schema.Entity][]piece{}
	for _, table := range j.tables {
		level := cmp.Or(r.catalog.NextLevel(j.area.Level, table.Entity), j.area.Level)
		if tablesAt[level] == nil {
			levels = append(levels, level)
		}
		tablesAt[level] = append(tablesAt[level], table)
	}
	for _, level := range levels {
		for _, area := range catalog.Each(level, r.catalog.Under(j.area, level)) {
			jobs = append(jobs, job{area: area, tables: tablesAt[level], values: j.values, counts: j.counts})
		}
	}
	return jobs, len(tablesAt[j.area.Level]) < len(j.tables)
}

// mostRecords is the size of a job's largest table.
func (r *Records) mostRecords(j job) (most int) {
	for _, table := range j.tables {
		most = max(most, r.catalog.Records(j.area, table.Entity))
	}
	return most
}

// widthFor is the variables in a table of so many records: the user's number, or else the cheapest.
func (r *Records) widthFor(style fallback.Style, records int) int {
	if r.request.BatchWidth > 0 {
		return min(r.request.BatchWidth, style.MaxWidth)
	}
	perTable, perRow := r.catalog.Runner.MarginalCosts()
	if perTable < dearTable {
		return min(DefaultWidth, style.MaxWidth)
	}
	perVariable := func(width int) float64 {
		return (perTable + perRow*float64(withMargins(records, width))) / float64(width)
	}
	width := DefaultWidth
	fits := func(width int) bool {
		return width <= fallback.ObservedWidth && withMargins(records, width) <= runner.RowsPerProgram
	}
	for fits(width+1) && perVariable(width+1) < perVariable(width) {
		width++
	}
	return min(width, style.MaxWidth)
}

// withMargins estimates a table's FREQ rows: the totals of each further dimension double its cells.
func withMargins(cells, dimensions int) int64 { return int64(cells) << dimensions }
