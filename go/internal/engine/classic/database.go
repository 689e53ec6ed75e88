// Package classic reads .dic and .dicx databases natively.
package classic

import (
	"context"
	"path/filepath"

	"golang.org/x/text/encoding"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/schema"
)

type database struct {
	*dictionary
	file       engine.File
	text       encoding.Encoding
	codeDigits map[*schema.Entity]int
	warnings   []string
}

// Open reads a dictionary and checks its files. Absent or damaged data files do
// not fail it: they are reported by Warnings and Unavailable.
func Open(ctx context.Context, options engine.Options) (engine.Database, error) {
	path, err := filepath.Abs(options.Path)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot find %s", options.Path)
	}
	db := &database{codeDigits: map[*schema.Entity]int{}}
	if db.text, err = TextEncoding(options.Encoding); err != nil {
		return nil, err
	}
	if db.file, err = engine.Stat(path, filepath.Base(path)); err != nil {
		return nil, err
	}
	if db.file.Size > maxDictionaryBytes {
		return nil, fault.New(fault.DatabaseOpen, "%s has %d bytes, beyond the limit of %d for a dictionary", path, db.file.Size, maxDictionaryBytes)
	}
	if db.dictionary, err = readDictionary(path, db.text); err != nil {
		return nil, err
	}
	if db.garbled && options.Encoding != "" {
		return nil, fault.New(fault.Usage, "the labels of %s are not %s text; try another encoding, or none for Windows-1252", path, options.Encoding)
	}
	db.locateFiles(filepath.Dir(path))
	if err := db.countRows(ctx); err != nil {
		return nil, err
	}
	for _, e := range db.schema.Entities {
		for _, v := range e.Variables {
			if e.Rows == nil {
				break
			}
			if warning := db.columns[e][v.Name].checkLength(db.Rows(e)); warning != "" {
				db.warnings = append(db.warnings, v.FullName()+": "+warning)
			}
		}
	}
	db.classifyAreas()
	for _, problem := range db.problems(engine.AllTables(db.schema)) {
		db.warnings = append(db.warnings, problem.String())
	}
	return db, nil
}

func (db *database) Schema() *schema.Schema { return db.schema }
func (db *database) Warnings() []string     { return db.warnings }
func (db *database) Workers() int           { return parallel.Cores() }
func (db *database) Close() error           { return nil }

func (db *database) Runtime() engine.Runtime {
	yes, no := true, false
	return engine.Runtime{Engine: engine.Native, Encoding: encodingName(db.text), Capabilities: map[string]*bool{
		"selection": &yes, "number": &yes, "inherited_define": &yes, "freq": &yes, "cmpcode": &yes, "table_view": &no,
	}}
}

func (db *database) Files(tables []engine.Table) []engine.File {
	if tables == nil {
		tables = engine.AllTables(db.schema)
	}
	files, seen := []engine.File{db.file}, map[string]bool{"": true}
	add := func(f *dataFile) {
		if !seen[f.Path] {
			files, seen[f.Path] = append(files, f.File), true
		}
	}
	for _, table := range tables {
		for _, e := range table.Entity.Path() {
			if add(db.pointers[e]); e.Area {
				add(db.codeFile(e))
			}
		}
		for _, v := range table.Variables {
			add(&db.columns[v.Entity][v.Name].file)
		}
	}
	return files
}

func (db *database) codeFile(area *schema.Entity) *dataFile {
	return &db.columns[area][area.Own(area.CodeVariable).Name].file
}

// entityProblem says why e's rows cannot be told apart or placed.
func (db *database) entityProblem(e *schema.Entity) string {
	switch {
	case e.IsRoot():
		return ""
	case db.pointers[e].problem != "":
		return db.pointers[e].problem
	case e.Area && db.codeFile(e).problem != "":
		return "its codes cannot be read: " + db.codeFile(e).problem
	case db.entityProblem(e.Parent) != "":
		return "its parent " + e.Parent.Name + " cannot be read"
	}
	return ""
}

func (db *database) problems(tables []engine.Table) []engine.Problem {
	var problems []engine.Problem
	for _, table := range tables {
		e := table.Entity
		if reason := db.entityProblem(e); reason != "" {
			problems = append(problems, engine.Problem{Entity: e.Name, Reason: reason, Kind: fault.DatabaseOpen})
		}
		for _, v := range table.Variables {
			if reason := db.columns[e][v.Name].file.problem; reason != "" {
				problems = append(problems, engine.Problem{Entity: e.Name, Variable: v.Name, Reason: reason, Kind: fault.DatabaseOpen})
			}
		}
	}
	return problems
}

func (db *database) Unavailable(_ context.Context, tables []engine.Table) ([]engine.Problem, error) {
	return db.problems(tables), nil
}

func (db *database) Counts(_ context.Context, areas engine.Areas, e *schema.Entity) ([]int64, error) {
	return engine.RowsPerArea(db, areas, e)
}

func (db *database) Partition(_ context.Context, _, asked *schema.Entity) (*schema.Entity, error) {
	return asked, nil
}

func (db *database) Explain(context.Context, engine.Request) (engine.Explanation, error) {
	return engine.Explanation{}, nil
}

// records needs no fetching: the files can be read at any row.
type records struct {
	*database
	areas engine.Areas
}

func (db *database) Fetch(_ context.Context, request engine.Request) (engine.Records, error) {
	return &records{db, request.Areas}, nil
}

func (r *records) Coding(*schema.Variable) schema.Coding { return schema.Coding{} }
