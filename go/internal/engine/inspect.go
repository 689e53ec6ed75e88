package engine

import (
	"context"
	"runtime"
	"slices"

	"rxdb/go/internal/notice"
	"rxdb/go/internal/parallel"
)

// Host is the rxdb build and machine that ran an engine.
type Host struct {
	Version string `json:"rxdb_version"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}

// ThisHost describes the running process.
func ThisHost() Host { return Host{Version, runtime.GOOS, runtime.GOARCH} }

// Source names a database's files.
type Source struct {
	Path  string `json:"path"`
	Files []File `json:"files"`
}

// Inspection is everything that can be said of a database without extracting it.
type Inspection struct {
	Name           string   `json:"name"`
	Source         Source   `json:"source"`
	Runtime        Runtime  `json:"runtime"`
	Host           Host     `json:"host"`
	Entities       any      `json:"entities"`
	RecordEntities []string `json:"record_entities"`
	Warnings       []string `json:"warnings"`
	// BriefWarnings says the same in fewer lines, and leaves the codes' meaning to the variables.
	BriefWarnings []string `json:"brief_warnings"`
}

// Inspect describes a database and hashes its files.
func Inspect(ctx context.Context, db Database) (*Inspection, error) {
	files := slices.Clone(db.Files(nil))
	err := parallel.Each(ctx, parallel.Cores(), len(files), func(ctx context.Context, i int) error { return files[i].Hash(ctx) })
	if err != nil {
		return nil, err
	}
	s := db.Schema()
	out := &Inspection{
		Name: s.Name, Source: Source{files[0].Path, files}, Runtime: db.Runtime(), Host: ThisHost(),
		Entities: s.EntitiesJSON(), RecordEntities: []string{},
	}
	for _, e := range s.Entities {
		if e.IsRecord() {
			out.RecordEntities = append(out.RecordEntities, e.Name)
		}
	}
	warnings := notice.NotAreas(s.Entities)
	for _, warning := range db.Warnings() {
		warnings.Add(warning)
	}
	out.BriefWarnings = append([]string{}, warnings.Brief...)
	warnings.Extend(notice.Decisions(Variables(AllTables(s))))
	out.Warnings = append([]string{}, warnings.All...)
	return out, nil
}
