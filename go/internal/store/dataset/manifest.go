// Package dataset defines a dataset on disk: its documents, its folder and its tables.
package dataset

import (
	"fmt"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
)

// The format, and the files of a dataset beside its tables.
const (
	Format        = "rxdb-dataset"
	FormatVersion = 1

	ManifestFile   = "dataset-manifest.json"
	SourceFile     = "source-manifest.json"
	CodebookFile   = "codebook.json"
	ValidationFile = "validation.json"
	SuccessFile    = "_SUCCESS"
	CheckpointDir  = "_checkpoints"

	maxDocumentBytes = 256 << 20
)

// Success is the content of _SUCCESS. With the hashes in the manifest, it covers every byte of a dataset.
type Success struct {
	ManifestSHA256   string `json:"manifest_sha256"`
	ValidationSHA256 string `json:"validation_sha256"`
}

// Manifest lists a dataset's tables and parts. While a run lasts it has no hashes.
type Manifest struct {
	Format         string    `json:"format"`
	FormatVersion  int       `json:"format_version"`
	Fingerprint    string    `json:"fingerprint"`
	Request        Request   `json:"request"`
	Runtime        Runtime   `json:"runtime"`
	CodebookSHA256 string    `json:"codebook_sha256"`
	SourceSHA256   string    `json:"source_manifest_sha256"`
	Skipped        []Skipped `json:"skipped"`
	LeftOut        []string  `json:"left_out"`
	// WholeAreas are those that a dataset of selected areas holds in full, apart from the areas within them.
	// The root, with an empty code, says that the selection left nothing out.
	WholeAreas []Area       `json:"whole_areas,omitempty"`
	Warnings   []string     `json:"warnings"`
	Fallbacks  []Fallback   `json:"fallbacks,omitempty"`
	Tables     []TableEntry `json:"tables"`
	Parts      []PartEntry  `json:"parts"`
}

// Fallback is a way of asking that RedEngine failed, and what was done in its place.
type Fallback struct {
	Form    string `json:"form"`
	Instead string `json:"instead"`
	Cause   string `json:"cause"`
}

// TableEntry describes a table.
type TableEntry struct {
	Name          string        `json:"name"`
	IdentityScope string        `json:"identity_scope"`
	Rows          int64         `json:"rows"`
	Columns       []ColumnEntry `json:"columns"`
}

// ColumnEntry describes a column.
type ColumnEntry struct {
	Name     string      `json:"name"`
	Role     layout.Role `json:"role"`
	Type     column.Type `json:"type"`
	Entity   string      `json:"entity"`
	Variable string      `json:"variable,omitempty"`
}

// DescribeTable is a layout's entry, without its rows.
func DescribeTable(l *layout.Layout) TableEntry {
	entry := TableEntry{Name: l.Entity.Name, IdentityScope: l.Entity.Scope().Name}
	for _, c := range l.Columns {
		described := ColumnEntry{Name: c.Name, Role: c.Role, Type: c.Type(), Entity: c.Entity.Name}
		if c.Variable != nil {
			described.Variable = c.Variable.Name
		}
		entry.Columns = append(entry.Columns, described)
	}
	return entry
}

// Contract is what a part is, apart from its files.
type Contract struct {
	Name string `json:"name"`
	// Level is the entity that the part selects by, and Ranges the first and last code of each run of its areas.
	Level       string      `json:"selection_entity"`
	Ranges      [][2]string `json:"ranges"`
	SchemaHash  string      `json:"schema_hash"`
	QueryHash   string      `json:"query_hash"`
	RuntimeHash string      `json:"runtime_hash"`
	SourceHash  string      `json:"source_hash"`
}

// PartEntry is a part in the manifest.
type PartEntry struct {
	Contract
	CheckpointSHA256 string      `json:"checkpoint_sha256"`
	Files            []FileEntry `json:"files"`
}

// FileEntry is one Parquet file.
type FileEntry struct {
	Entity string `json:"entity"`
	Path   string `json:"path"`
	Rows   int64  `json:"rows"`
	SHA256 string `json:"sha256"`
	// Bounds has the least and greatest code of each area entity, so that a selection can skip the file.
	Bounds Bounds `json:"bounds,omitempty"`
}

// Bounds maps area entities to their least and greatest code.
type Bounds map[string][2]string

// Include widens an entity's bounds to hold a code.
func (b Bounds) Include(entity, code string) {
	if old, ok := b[entity]; ok {
		b[entity] = [2]string{min(old[0], code), max(old[1], code)}
	} else {
		b[entity] = [2]string{code, code}
	}
}

// PartName names a part after its first table.
func PartName(table string, number int) string { return fmt.Sprintf("%s-%05d", table, number) }

// PartPath is where a table's file lies within a dataset.
func PartPath(entity string, number int) string {
	return fmt.Sprintf("%s/part-%05d.parquet", entity, number)
}

// CheckpointPath is where a part's checkpoint lies within a dataset.
func CheckpointPath(part string) string { return CheckpointDir + "/" + part + ".json" }

// Fingerprint adds up the parts of a dataset.
func Fingerprint(checkpoints []*Checkpoint) string { return digest.Fingerprint(Digests(checkpoints)) }

// Digests adds up each table's files.
func Digests(checkpoints []*Checkpoint) map[string]digest.Digest {
	tables := map[string]digest.Digest{}
	for _, checkpoint := range checkpoints {
		for _, file := range checkpoint.Files {
			sum := tables[file.Entity]
			sum.Add(file.Digest())
			tables[file.Entity] = sum
		}
	}
	return tables
}

// DescribeRange shows a range of area codes in a message.
func DescribeRange(first, last string) string {
	if first == last {
		return fmt.Sprintf("%q", first)
	}
	return fmt.Sprintf("%q to %q", first, last)
}
