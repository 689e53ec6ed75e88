package engine

import (
	"context"
	"runtime"
	"slices"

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
		Entities: s.EntitiesJSON(), RecordEntities: []string{}, Warnings: append([]string{}, db.Warnings()...),
	}
	for _, e := range s.Entities {
		if e.IsRecord() {
			out.RecordEntities = append(out.RecordEntities, e.Name)
		}
		if e.NotAreaBecause != "" {
			out.Warnings = append(out.Warnings, e.Name+" is selectable but is treated as a record entity: "+e.NotAreaBecause)
		}
		for _, v := range e.Variables {
			out.Warnings = append(out.Warnings, v.Warnings()...)
		}
	}
	return out, nil
}
