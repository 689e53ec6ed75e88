package open

import (
	"context"
	"slices"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
)

// Inspection is everything that can be said of a database without extracting it.
type Inspection struct {
	Schema         *schema.Schema `json:"-"`
	Name           string         `json:"name"`
	Source         inspectedFiles `json:"source"`
	Runtime        engine.Runtime `json:"runtime"`
	Host           version.Host   `json:"host"`
	Entities       any            `json:"entities"`
	RecordEntities []string       `json:"record_entities"`
	Warnings       []string       `json:"warnings"`
	// BriefWarnings says the same in fewer lines, and leaves the codes' meaning to the variables.
	BriefWarnings []string `json:"brief_warnings"`
}

type inspectedFiles struct {
	Path  string        `json:"path"`
	Files []engine.File `json:"files"`
}

// Inspect describes a database and hashes its files.
func (source *Source) Inspect(ctx context.Context) (*Inspection, error) {
	db := source.Database
	files := slices.Clone(db.Files(nil))
	err := parallel.Each(ctx, parallel.Cores(), len(files), func(ctx context.Context, i int) error {
		return files[i].Hash(ctx)
	})
	if err != nil {
		return nil, err
	}
	s, err := engine.CountedSchema(ctx, db)
	if err != nil {
		return nil, err
	}
	out := &Inspection{
		Schema:         s,
		Name:           s.Name,
		Source:         inspectedFiles{Path: source.Path, Files: files},
		Runtime:        db.Runtime(),
		Host:           version.ThisHost(),
		Entities:       s.EntitiesJSON(),
		RecordEntities: []string{},
	}
	for _, e := range s.Entities {
		if e.IsRecord() {
			out.RecordEntities = append(out.RecordEntities, e.Name)
		}
	}
	warnings := schema.WarnOfNonAreas(s.Entities)
	for _, warning := range db.Warnings() {
		warnings.Add(warning)
	}
	out.BriefWarnings = append([]string{}, warnings.Brief...)
	warnings.Extend(schema.WarnOfDecisions(engine.Variables(engine.Everything(s))))
	out.Warnings = append([]string{}, warnings.All...)
	return out, nil
}
