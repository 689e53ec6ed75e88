package extract

import (
	"fmt"

	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
)

// codebook copies the part of a schema that tables hold, without row counts.
func codebook(s *schema.Schema, tables []engine.Projection) *schema.Schema {
	if !tables[0].Entity.IsRoot() {
		tables = append([]engine.Projection{{Entity: s.Root()}}, tables...)
	}
	book := &schema.Schema{Name: s.Name}
	copies := map[*schema.Entity]*schema.Entity{}
	for _, t := range tables {
		e := t.Entity.CopyUnder(copies[t.Entity.Parent], t.Variables)
		e.Rows = nil
		copies[t.Entity] = e
		book.Entities = append(book.Entities, e)
	}
	return book
}

// sumUp gives a codebook's entity what its parts found, and counts its variables' values that are out of range.
func (j *Job) sumUp(e *schema.Entity, outOfRange map[*schema.Variable]int64) {
	e.Rows = new(int64)
	for _, checkpoint := range j.checkpoints {
		for _, file := range checkpoint.Files {
			if file.Entity != e.Name {
				continue
			}
			*e.Rows += file.Rows
			for _, v := range e.Variables {
				found := file.Variables[v.Name]
				outOfRange[v] += found.OutOfRange
				v.Learn(found.Coding)
			}
		}
	}
}

func warnOfRanges(variables []*schema.Variable, outOfRange map[*schema.Variable]int64) (l notice.List) {
	var warnings, names []string
	for _, v := range variables {
		if outOfRange[v] > 0 {
			const format = "%s has %d values outside its declared range; they are kept as they are"
			warnings = append(warnings, fmt.Sprintf(format, v.FullName(), outOfRange[v]))
			names = append(names, v.FullName())
		}
	}
	const summary = "values outside the declared range are kept as they are, in %s. The manifest counts them"
	l.Group(warnings, fmt.Sprintf(summary, notice.Some(names)))
	return l
}
