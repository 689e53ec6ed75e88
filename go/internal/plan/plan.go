package plan

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/schema"
)

// Plan is a request made exact.
type Plan struct {
	// Tables come parents first. The root is one only if it has variables.
	Tables []engine.Projection
	Parts  []*Part
	// Skipped could not be read, and LeftOut are entities off the selection's branches.
	Skipped []engine.Problem
	LeftOut []string
	// Whole lists the areas of which a selection leaves nothing out.
	Whole []selection.Area
	// Warnings leave out the codes' meaning, which some engines reveal only with the data.
	Warnings notice.List
}

// New plans a request.
func New(ctx context.Context, db engine.Database, r Request) (*Plan, error) {
	if r.BatchWidth < 0 || r.PartRows < 0 {
		return nil, fault.New(fault.Usage, "batch_width and part_rows must be positive")
	}
	s := db.Schema()
	p := &Plan{}
	selected, err := selection.Select(s, r.Selection, selection.InTree(db))
	if err != nil {
		return nil, err
	}
	var partition *schema.Entity
	if r.Partition != "" {
		if partition, err = selection.AreaLevel(s, r.Partition); err != nil {
			return nil, err
		}
	}
	if p.Tables, p.LeftOut, err = resolveTables(s, r, selected); err != nil {
		return nil, err
	}
	if err := p.dropUnavailable(ctx, db, r.SkipUnavailable); err != nil {
		return nil, err
	}
	if err := p.dropBareRoot(s); err != nil {
		return nil, err
	}
	groups, err := groupTables(ctx, db, p.Tables, selected, partition)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		parts, err := g.split(ctx, db, int64(r.PartRows))
		if err != nil {
			return nil, err
		}
		p.Parts = append(p.Parts, parts...)
	}
	if p.Whole, err = selected.WholeAreas(db, s, p.Tables); err != nil {
		return nil, err
	}
	p.warn(db.Warnings())
	return p, nil
}

// dropBareRoot takes out a root without variables, and fails if no table is left.
func (p *Plan) dropBareRoot(s *schema.Schema) error {
	p.Tables = slices.DeleteFunc(p.Tables, func(t engine.Projection) bool {
		return t.Entity.IsRoot() && len(t.Variables) == 0
	})
	switch {
	case len(p.Tables) > 0:
		return nil
	case len(p.Skipped) > 0:
		return unreadable(p.Skipped, "Nothing is left to extract.")
	}
	const format = "there is nothing to extract: the root %s has no variables in this request; name another entity"
	return fault.New(fault.Usage, format, s.Root().Name)
}
