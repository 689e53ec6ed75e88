package dataset

// These types say where a dataset came from. They mirror private ones elsewhere,
// which may change freely: these are the format, and TestTheFormatIsPinned holds them.

// Request is what was asked for.
type Request struct {
	Entities        []string            `json:"entity"`
	Selection       []Area              `json:"selection"`
	Partition       string              `json:"partition"`
	Variables       []string            `json:"variables"`
	SkipUnavailable bool                `json:"skip_unavailable"`
	KeepCodes       []string            `json:"keep_codes"`
	BatchWidth      int                 `json:"batch_width"`
	PartRows        int                 `json:"part_rows"`
	AsDeclared      bool                `json:"as_declared,omitempty"`
	Missing         map[string][]string `json:"missing,omitempty"`
}

// Area is one area, by its entity and full code.
type Area struct {
	Entity string `json:"entity"`
	Code   string `json:"code"`
}

// Skipped is a variable, or a whole entity, that could not be read.
type Skipped struct {
	Entity   string `json:"entity"`
	Variable string `json:"variable,omitempty"`
	Reason   string `json:"reason"`
}

// Runtime is the engine that gave the records, and what it could do.
type Runtime struct {
	Engine           string           `json:"engine"`
	RedEngineVersion *string          `json:"redengine_version"`
	Encoding         string           `json:"encoding,omitempty"`
	Capabilities     map[string]*bool `json:"capabilities"`
}

// SourceManifest says what a dataset was made from.
type SourceManifest struct {
	Path    string      `json:"path"`
	Files   []InputFile `json:"files"`
	Runtime Runtime     `json:"runtime"`
	Host    Host        `json:"host"`
}

// InputFile is one file of the source. Its name is relative to the dictionary's folder.
type InputFile struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Host is the rxdb build and the machine that wrote a dataset.
type Host struct {
	Version string `json:"rxdb_version"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}
