package dataset

import (
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/schema"
)

// Checkpoint records a finished part.
type Checkpoint struct {
	Contract
	Validation Validation   `json:"validation"`
	Partitions Partitions   `json:"partitions"`
	Files      []FileRecord `json:"files"`
	// Fallbacks are those that the process had taken when it wrote the part.
	Fallbacks []Fallback `json:"fallbacks,omitempty"`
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
	// Links stands for the children of each parent, where the source counted them in a second way.
	Links *digest.Sum `json:"links,omitempty"`
}

// VariableRecord is one variable within a FileRecord.
type VariableRecord struct {
	Frequencies digest.Frequencies `json:"frequencies"`
	// Order stands for which rows have each value, where the source's second count tells.
	Order      *digest.Sum   `json:"order,omitempty"`
	OutOfRange int64         `json:"out_of_range,omitempty"`
	Coding     schema.Coding `json:"coding,omitzero"`
}

// Digest is the file's share of the fingerprint.
func (f *FileRecord) Digest() digest.Digest { return digest.Digest{Rows: f.Rows, Sums: f.Sums} }

// Entry is the checkpoint's part as the manifest lists it.
func (c *Checkpoint) Entry(sha256 string) PartEntry {
	entry := PartEntry{Contract: c.Contract, CheckpointSHA256: sha256}
	for _, file := range c.Files {
		entry.Files = append(entry.Files, file.FileEntry)
	}
	return entry
}
