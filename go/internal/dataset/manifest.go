// Package dataset defines a dataset on disk: its documents, its folder and its tables.
package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rxdb/go/internal/column"
	"rxdb/go/internal/digest"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/plan"
	"rxdb/go/internal/schema"
	"rxdb/go/internal/table"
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
	Format         string           `json:"format"`
	FormatVersion  int              `json:"format_version"`
	Fingerprint    string           `json:"fingerprint"`
	Request        plan.Request     `json:"request"`
	Runtime        engine.Runtime   `json:"runtime"`
	CodebookSHA256 string           `json:"codebook_sha256"`
	SourceSHA256   string           `json:"source_manifest_sha256"`
	Skipped        []engine.Problem `json:"skipped"`
	LeftOut        []string         `json:"left_out"`
	Warnings       []string         `json:"warnings"`
	Tables         []TableEntry     `json:"tables"`
	Parts          []PartEntry      `json:"parts"`
}

// SourceManifest says what a dataset was made from.
type SourceManifest struct {
	engine.Source
	Runtime engine.Runtime `json:"runtime"`
	Host    engine.Host    `json:"host"`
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
	Role     table.Role  `json:"role"`
	Type     column.Type `json:"type"`
	Entity   string      `json:"entity"`
	Variable string      `json:"variable,omitempty"`
}

// DescribeTable is a layout's entry, without its rows.
func DescribeTable(l *table.Layout) TableEntry {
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

// Checkpoint records a finished part.
type Checkpoint struct {
	Contract
	Validation Validation   `json:"validation"`
	Partitions Partitions   `json:"partitions"`
	Files      []FileRecord `json:"files"`
	// Checksum covers the rest, since an unfinished dataset has no manifest that vouches for its checkpoints.
	Checksum string `json:"checksum"`
}

func (c Checkpoint) checksum() string {
	c.Checksum = ""
	return HashOf(c)
}

// Pass marks the checkpoint as validated to a level. It is the last change before saving.
func (c *Checkpoint) Pass(level string) {
	c.Validation = Validation{Level: level, Status: Passed}
	c.Checksum = c.checksum()
}

// Intact reports whether the checkpoint is as Pass left it.
func (c *Checkpoint) Intact() bool {
	return c.Validation.Status == Passed && c.Checksum == c.checksum()
}

// Validation is how far a part was checked. Only a part that passed has a checkpoint.
type Validation struct {
	Level  string `json:"level"`
	Status string `json:"status"`
}

// Passed is the status of every checkpoint that rxdb writes.
const Passed = "passed"

// Partitions lists a part's engine selections, field by field: the first and
// last code of each, and by entity the rows that the engine counted and gave.
type Partitions struct {
	Codes     []string           `json:"selection_codes"`
	LastCodes []string           `json:"last_codes"`
	Expected  map[string][]int64 `json:"expected_rows"`
	Actual    map[string][]int64 `json:"actual_rows"`
}

// FileRecord is a file with what the source said of its rows.
type FileRecord struct {
	FileEntry
	Sums      map[string]digest.Sum     `json:"sums"`
	Variables map[string]VariableRecord `json:"variables"`
}

// VariableRecord is one variable within a FileRecord.
type VariableRecord struct {
	Frequencies digest.Frequencies `json:"frequencies"`
	OutOfRange  int64              `json:"out_of_range,omitempty"`
	Coding      schema.Coding      `json:"coding,omitzero"`
}

// Digest is the file's share of the fingerprint.
func (f *FileRecord) Digest() digest.Table { return digest.Table{Rows: f.Rows, Sums: f.Sums} }

// Entry is the checkpoint's part as the manifest lists it.
func (c *Checkpoint) Entry(sha256 string) PartEntry {
	entry := PartEntry{Contract: c.Contract, CheckpointSHA256: sha256}
	for _, file := range c.Files {
		entry.Files = append(entry.Files, file.FileEntry)
	}
	return entry
}

// PartPath is where a table's file lies within a dataset.
func PartPath(entity string, number int) string {
	return fmt.Sprintf("%s/part-%05d.parquet", entity, number)
}

// CheckpointPath is where a part's checkpoint lies within a dataset.
func CheckpointPath(part string) string { return CheckpointDir + "/" + part + ".json" }

// Encode is the form of every document. Equal content gives equal bytes.
func Encode(document any) []byte {
	return append(mustEncode(json.MarshalIndent(document, "", " ")), '\n')
}

// HashOf hashes a value's content.
func HashOf(value any) string { return Hash(mustEncode(json.Marshal(value))) }

func mustEncode(data []byte, err error) []byte {
	if err != nil {
		panic(err) // documents hold only plain data
	}
	return data
}

// Hash is SHA-256 in hexadecimal.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxDocumentBytes {
		return nil, fmt.Errorf("it is not a regular file of at most %d bytes", maxDocumentBytes)
	}
	return os.ReadFile(path)
}

// ReadDocument parses one of a dataset's JSON files, and returns its SHA-256.
func ReadDocument(dir, name string, into any) (string, error) {
	data, err := readFile(filepath.Join(dir, name))
	if os.IsNotExist(err) {
		return "", fmt.Errorf("%s is absent", name)
	}
	if err == nil && len(data) == 0 {
		err = io.ErrUnexpectedEOF
	} else if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %v", name, err)
	}
	return Hash(data), nil
}

// Fingerprint adds up the parts of a dataset.
func Fingerprint(checkpoints []*Checkpoint) string { return digest.Fingerprint(Digests(checkpoints)) }

// Digests adds up each table's files.
func Digests(checkpoints []*Checkpoint) map[string]digest.Table {
	tables := map[string]digest.Table{}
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
