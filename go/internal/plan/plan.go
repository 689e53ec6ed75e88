package plan

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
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
	s, p := db.Schema(), &Plan{}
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
	p.Tables = slices.DeleteFunc(p.Tables, func(t engine.Projection) bool { return t.Entity.IsRoot() && len(t.Variables) == 0 })
	if len(p.Tables) == 0 && len(p.Skipped) > 0 {
		return nil, Unreadable(p.Skipped, "Nothing is left to extract.")
	} else if len(p.Tables) == 0 {
		return nil, fault.New(fault.Usage, "there is nothing to extract: the root %s has no variables in this request; name another entity", s.Root().Name)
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

// dropUnavailable takes what cannot be read out of the tables, or refuses the request.
func (p *Plan) dropUnavailable(ctx context.Context, db engine.Database, skip bool) (err error) {
	if p.Skipped, err = db.Unavailable(ctx, p.Tables); err != nil {
		return err
	}
	if !skip && len(p.Skipped) > 0 {
		return Unreadable(p.Skipped, "To go on without these, run `extract` with `skip_unavailable=True`.")
	}
	if !skip {
		return nil // a bad value stops the run when it is met, which spares the sound ones a pass
	}
	p.Tables = without(p.Tables, p.Skipped)
	undecodable, err := db.Undecodable(ctx, p.Tables)
	p.Tables = without(p.Tables, undecodable)
	p.Skipped = append(p.Skipped, undecodable...)
	return err
}

// Name identifies the part within its dataset.
func (p *Part) Name() string { return dataset.PartName(p.Tables[0].Entity.Name, p.Number) }

// EstimatedBytes is a rough size of the part's files.
func (p *Part) EstimatedBytes() (size int64) {
	for i, t := range p.Tables {
		rowBits := 8
		for _, v := range t.Variables {
			if rowBits += 3 + 2*v.Width; v.Kind == schema.Real {
				rowBits += 32
			}
		}
		size += p.Rows(i)*int64(rowBits)/8 + int64(500*(4+len(t.Variables)))
	}
	return size
}
