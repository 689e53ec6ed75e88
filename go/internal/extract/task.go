package extract

import (
	"slices"

	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/store/dataset"
)

// plannerVersion changes whenever the same request would give other bytes.
const plannerVersion = 3

// Task is one part, complete enough to be run by another process on shared storage.
type Task struct {
	dataset.Contract
	Query
	Output          string `json:"output"`
	ValidationLevel string `json:"validation_level"`
	// Rows is the part's rows in all tables.
	Rows       int64            `json:"rows"`
	Partitions []plan.Partition `json:"partitions"`
	// SourceSizes lets a worker see that it has the same files, without hashing them.
	SourceSizes []int64 `json:"source_sizes"`
}

// Query is what a part asks of its areas.
type Query struct {
	Number     int         `json:"number"`
	Tables     []TaskTable `json:"tables"`
	BatchWidth int         `json:"batch_width"`
}

// TaskTable names a table's variables.
type TaskTable struct {
	Entity    string   `json:"entity"`
	Variables []string `json:"variables"`
	KeptCodes []string `json:"kept_codes"`
}

// identity hashes what a database is, apart from its data.
func identity(db engine.Database) (schemaHash, runtimeHash string) {
	schemaHash = dataset.HashOf(codebook(db.Schema(), engine.Everything(db.Schema())).Document())
	runtimeHash = dataset.HashOf([]any{dataset.Runtime(db.Runtime()), version.Number})
	return schemaHash, runtimeHash
}

// newTask leaves the source hash to be set when it is known.
func newTask(db engine.Database, part *plan.Part, batchWidth int) Task {
	t := Task{
		Contract:    dataset.Contract{Name: part.Name(), Level: part.Areas.Level.Name, Ranges: codeRanges(part)},
		Query:       Query{Number: part.Number},
		Partitions:  part.Partitions,
		SourceSizes: sizes(db.Files(part.Tables)),
	}
	if db.Traits().Batched {
		t.BatchWidth = batchWidth
	}
	for i, table := range part.Tables {
		t.Tables = append(t.Tables, nameTable(table))
		t.Rows += part.Rows(i)
	}
	query := []any{dataset.FormatVersion, plannerVersion, t.Query, t.Level, t.Ranges, len(t.Partitions)}
	t.QueryHash = dataset.HashOf(query)
	return t
}

func nameTable(table engine.Projection) TaskTable {
	named := TaskTable{Entity: table.Entity.Name}
	for _, v := range table.Variables {
		named.Variables = append(named.Variables, v.Name)
		if v.KeptCodes {
			named.KeptCodes = append(named.KeptCodes, v.Name)
		}
	}
	return named
}

// codeRanges gives the first and last code of each run of adjoining partitions.
func codeRanges(part *plan.Part) [][2]string {
	ranges := [][2]string{}
	for i, p := range part.Partitions {
		if i == 0 || part.Partitions[i-1].Span.Hi != p.Span.Lo {
			ranges = append(ranges, [2]string{p.Code})
		}
		ranges[len(ranges)-1][1] = p.LastCode
	}
	return ranges
}

func sizes(files []engine.File) (sizes []int64) {
	for _, file := range files {
		sizes = append(sizes, file.Size)
	}
	return sizes
}

// part is the task's part, in terms of this process's schema.
func (t *Task) part(s *schema.Schema) *plan.Part {
	part := &plan.Part{Number: t.Number, Partitions: t.Partitions, Areas: plan.AreasOf(s.Named(t.Level), t.Partitions)}
	for _, named := range t.Tables {
		table := engine.Projection{Entity: s.Named(named.Entity)}
		for _, name := range named.Variables {
			v := table.Entity.VariableNamed(name)
			if slices.Contains(named.KeptCodes, name) {
				v = v.KeepingCodes()
			}
			table.Variables = append(table.Variables, v)
		}
		part.Tables = append(part.Tables, table)
	}
	return part
}
