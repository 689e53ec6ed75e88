package validate

import (
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// Level is how thorough a validation is. Each level includes those before it.
type Level int

const (
	Structural Level = iota
	Counts
	Reaggregate
	Full
)

var levelNames = []string{"structural", "counts", "reaggregate", "full"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads a level's name. The default is Reaggregate.
func ParseLevel(name string) (Level, error) {
	if name == "" {
		return Reaggregate, nil
	}
	if i := slices.Index(levelNames, strings.ToLower(name)); i >= 0 {
		return Level(i), nil
	}
	levels := strings.Join(levelNames, ", ")
	return 0, fault.New(fault.Usage, "there is no validation level %q; the levels are %s", name, levels)
}

// check is one of the things that validation establishes.
type check struct {
	name  string
	level Level
	kind  fault.Kind
}

var (
	checkManifests         = check{"manifests", Structural, fault.OutputCorruption}
	checkFiles             = check{"files", Structural, fault.OutputCorruption}
	checkSchemas           = check{"schemas", Structural, fault.OutputCorruption}
	checkCheckpoints       = check{"checkpoints", Structural, fault.CheckpointMismatch}
	checkRows              = check{"partition_rows", Counts, fault.Validation}
	checkKeys              = check{"keys", Counts, fault.Validation}
	checkParents           = check{"parent_keys", Counts, fault.Validation}
	checkLinks             = check{"links", Counts, fault.Validation}
	checkFrequencies       = check{"frequencies", Reaggregate, fault.Validation}
	checkValueOrder        = check{"value_order", Reaggregate, fault.Validation}
	checkFingerprint       = check{"fingerprint", Reaggregate, fault.Validation}
	checkDuckDBKeys        = check{"duckdb_keys", Full, fault.Validation}
	checkDuckDBFrequencies = check{"duckdb_frequencies", Full, fault.Validation}
	checkDuckDBFingerprint = check{"duckdb_fingerprint", Full, fault.Validation}
	checkSource            = check{"source_records", Full, fault.Validation}

	checkSourceCounts = check{"source_counts", Full, fault.Validation}
	checkControls     = check{"controls", Counts, fault.Validation}

	// allChecks is in the order of a report.
	allChecks = []check{
		checkManifests, checkFiles, checkSchemas, checkCheckpoints,
		checkRows, checkKeys, checkParents, checkLinks,
		checkFrequencies, checkValueOrder, checkFingerprint,
		checkDuckDBKeys, checkDuckDBFrequencies, checkDuckDBFingerprint,
		checkSource, checkSourceCounts, checkControls,
	}
)
