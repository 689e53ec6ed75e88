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
			all = append(all, written{checkpoint.Contract, file.Entity, slices.Collect(maps.Keys(file.Variables))})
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
			if _, err := os.Lstat(filepath.Join(old.Dir, file.Path)); old.Checkpoints[part.Name] == nil && err == nil {
				all = append(all, written{part.Contract, file.Entity, variables[file.Entity]})
			}
		}
	}
	return all
}

// refuseToDrop fails if the request lacks entities, variables or areas that are already written.
func (j *Job) refuseToDrop(old *dataset.Contents) error {
	planned := map[string]engine.Projection{}
	covers := map[string][]column.Span{} // in rows of each table's scope
	for _, part := range j.plan.Parts {
		for _, t := range part.Tables {
			rows, err := engine.RowsOf(j.db, part.Areas, t.Entity.Scope())
			if err != nil {
				return err
			}
			planned[t.Entity.Name], covers[t.Entity.Name] = t, column.Union(append(covers[t.Entity.Name], rows...))
		}
	}
	dropped := map[string]bool{}
	for _, claim := range claims(old) {
		t, ok := planned[claim.entity]
		if !ok {
			dropped["entity "+claim.entity] = true
			continue
		}
		wanted := map[string]bool{}
		for _, v := range t.Variables {
			wanted[v.Name] = true
		}
		for _, name := range claim.variables {
			if !wanted[name] {
				dropped["variable "+claim.entity+"."+name] = true
			}
		}
		for _, codes := range claim.Ranges {
			if covered, err := j.covers(covers[claim.entity], t, claim.Level, codes); err != nil {
				return err
			} else if !covered {
				dropped[fmt.Sprintf("some of the areas of %s %s", claim.Level, dataset.DescribeRange(codes[0], codes[1]))] = true
			}
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	lines := slices.Sorted(maps.Keys(dropped))
	if len(lines) > 20 {
		lines = append(lines[:20], fmt.Sprintf("and %d more", len(lines)-20))
	}
	return fault.List(fault.CheckpointMismatch, "resuming with this request would drop what is already written in "+j.output.Dir, lines,
		"Nothing was changed. Repeat the earlier request or a wider one, "+
			"choose another folder, or use `overwrite=True`.")
}

// covers reports whether the planned rows of a table's scope include a range of areas.
// Areas that the source no longer has are a change of source, not of the request.
func (j *Job) covers(planned []column.Span, t engine.Projection, levelName string, codes [2]string) (bool, error) {
	level := j.db.Schema().Named(levelName)
	if level == nil || level.IsRecord() || !level.Contains(t.Entity) {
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
	rows, err := engine.Down(j.db, level, column.Span{Lo: slices.Min(ends), Hi: slices.Max(ends) + 1}, t.Entity.Scope())
	return rows.Len() == 0 || slices.ContainsFunc(planned, func(s column.Span) bool { return s.Lo <= rows.Lo && rows.Hi <= s.Hi }), err
}
