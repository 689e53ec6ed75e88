package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/schema"
)

// Plan is a request made exact.
type Plan struct {
	// Tables come parents first. The root is one only if it has variables.
	Tables []engine.Table
	Parts  []*Part
	// Skipped could not be read, and LeftOut are entities off the selection's branches.
	Skipped  []engine.Problem
	LeftOut  []string
	Warnings []string
}

// New plans a request.
func New(ctx context.Context, db engine.Database, r Request) (*Plan, error) {
	if r.BatchWidth < 0 || r.PartRows < 0 {
		return nil, fault.New(fault.Usage, "batch_width and part_rows must be positive")
	}
	s, p := db.Schema(), &Plan{}
	selection, err := Select(s, r.Selection, InTree(db))
	if err != nil {
		return nil, err
	}
	var partition *schema.Entity
	if r.Partition != "" {
		if partition, err = AreaLevel(s, r.Partition); err != nil {
			return nil, err
		}
	}
	if p.Tables, p.LeftOut, err = resolveTables(s, r, selection); err != nil {
		return nil, err
	}
	if p.Skipped, err = db.Unavailable(ctx, p.Tables); err != nil {
		return nil, err
	}
	if len(p.Skipped) > 0 && !r.SkipUnavailable {
		return nil, Unreadable(p.Skipped, fmt.Sprintf(
			"To go on without these, add --skip-unavailable (skip_unavailable=True in Python):\n  rxdb extract \"%s\" --output OUTPUT --skip-unavailable", db.Files(nil)[0].Path))
	}
	p.Tables = slices.DeleteFunc(without(p.Tables, p.Skipped), func(t engine.Table) bool { return t.Entity.IsRoot() && len(t.Variables) == 0 })
	if len(p.Tables) == 0 && len(p.Skipped) > 0 {
		return nil, Unreadable(p.Skipped, "Nothing is left to extract.")
	} else if len(p.Tables) == 0 {
		return nil, fault.New(fault.Usage, "there is nothing to extract: the root %s has no variables in this request; name another entity", s.Root().Name)
	}
	groups, err := groupTables(ctx, db, p.Tables, selection, partition)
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
	p.warn()
	return p, nil
}

func (p *Plan) warn() {
	for _, problem := range p.Skipped {
		p.Warnings = append(p.Warnings, "skipped "+problem.String())
	}
	if len(p.LeftOut) > 0 {
		p.Warnings = append(p.Warnings, "left out, as they are not within the selected areas: "+strings.Join(p.LeftOut, ", "))
	}
	for _, t := range p.Tables {
		for _, v := range t.Variables {
			p.Warnings = append(p.Warnings, v.Warnings()...)
		}
		if weight := t.Entity.Own(t.Entity.WeightVariable); weight != nil {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s is weighted by %s: its rows count the sample, not the population", t.Entity.Name, weight.Name))
		}
	}
}

// Name identifies the part within its dataset.
func (p *Part) Name() string { return PartName(p.Tables[0].Entity.Name, p.Number) }

// PartName names a part after its first table.
func PartName(table string, number int) string { return fmt.Sprintf("%s-%05d", table, number) }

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
