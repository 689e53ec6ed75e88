package extract

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// written is one file's claim to rows and variables.
type written struct {
	dataset.Contract
	entity    string
	variables []string
}

// claims lists the files that are there, by the checkpoints and by the manifest, either of which may be lost.
func claims(old *dataset.Contents) (all []written) {
	for _, checkpoint := range old.Checkpoints {
		for _, file := range checkpoint.Files {
			variables := slices.Collect(maps.Keys(file.Variables))
			all = append(all, written{Contract: checkpoint.Contract, entity: file.Entity, variables: variables})
		}
	}
	variables := map[string][]string{}
	for _, t := range old.Manifest.Tables {
		for _, c := range t.Columns {
			if c.Variable == c.Name {
				variables[t.Name] = append(variables[t.Name], c.Name)
			}
		}
	}
	for _, part := range old.Manifest.Parts {
		for _, file := range part.Files {
			_, absent := os.Lstat(filepath.Join(old.Dir, file.Path))
			if absent == nil && old.Checkpoints[part.Name] == nil {
				claim := written{Contract: part.Contract, entity: file.Entity, variables: variables[file.Entity]}
				all = append(all, claim)
			}
		}
	}
	return all
}

// planned is what the request has of one table.
type planned struct {
	entity    *schema.Entity
	variables map[string]bool
	scopeRows []column.Span
}

func (j *Job) plannedTables() (map[string]*planned, error) {
	tables := map[string]*planned{}
	for _, t := range j.plan.Tables {
		tables[t.Entity.Name] = &planned{entity: t.Entity, variables: map[string]bool{}}
		for _, v := range t.Variables {
			tables[t.Entity.Name].variables[v.Name] = true
		}
	}
	for _, part := range j.plan.Parts {
		for _, t := range part.Tables {
			rows, err := engine.RowsOf(j.db, part.Areas, t.Entity.Scope())
			if err != nil {
				return nil, err
			}
			table := tables[t.Entity.Name]
			table.scopeRows = column.Union(append(table.scopeRows, rows...))
		}
	}
	return tables, nil
}

// refuseToDrop fails if the request lacks entities, variables or areas that are already written.
func (j *Job) refuseToDrop(old *dataset.Contents) error {
	const shown = 20
	tables, err := j.plannedTables()
	if err != nil {
		return err
	}
	var dropped []string
	for _, claim := range claims(old) {
		lacking, err := j.lacks(tables[claim.entity], claim)
		if err != nil {
			return err
		}
		dropped = append(dropped, lacking...)
	}
	if len(dropped) == 0 {
		return nil
	}
	slices.Sort(dropped)
	dropped = slices.Compact(dropped)
	if len(dropped) > shown {
		dropped = append(dropped[:shown], fmt.Sprintf("and %d more", len(dropped)-shown))
	}
	headline := "resuming with this request would drop what is already written in " + j.output.Dir
	const remedy = "Nothing was changed. Repeat the earlier request or a wider one, " +
		"choose another folder, or use `overwrite=True`."
	return fault.List(fault.CheckpointMismatch, headline, dropped, remedy)
}

// lacks lists what a written file has, and its planned table, which may be nil, has not.
func (j *Job) lacks(table *planned, claim written) (lacking []string, _ error) {
	if table == nil {
		return []string{"entity " + claim.entity}, nil
	}
	for _, name := range claim.variables {
		if !table.variables[name] {
			lacking = append(lacking, "variable "+claim.entity+"."+name)
		}
	}
	for _, codes := range claim.Ranges {
		covered, err := j.covers(table, claim.Level, codes)
		if err != nil {
			return nil, err
		}
		if !covered {
			lacking = append(lacking, "some of the areas of "+claim.Level+" "+dataset.DescribeRange(codes[0], codes[1]))
		}
	}
	return lacking, nil
}

// covers reports whether the planned rows of a table's scope include a range of areas.
// Areas that the source no longer has are a change of source, not of the request.
func (j *Job) covers(table *planned, levelName string, codes [2]string) (bool, error) {
	level := j.db.Schema().Named(levelName)
	if level == nil || level.IsRecord() || !level.Contains(table.entity) {
		return true, nil
	}
	var ends []int
	for _, code := range codes {
		row, err := engine.Find(j.db, level, code)
		if err != nil {
			return false, err
		}
		if row >= 0 {
			ends = append(ends, row)
		}
	}
	if len(ends) == 0 {
		return true, nil
	}
	areas := column.Span{Lo: slices.Min(ends), Hi: slices.Max(ends) + 1}
	rows, err := engine.Down(j.db, level, areas, table.entity.Scope())
	holdsRows := func(s column.Span) bool { return s.Lo <= rows.Lo && rows.Hi <= s.Hi }
	return rows.Len() == 0 || slices.ContainsFunc(table.scopeRows, holdsRows), err
}
