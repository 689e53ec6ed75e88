package plan

import (
	"cmp"
	"context"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// group is the tables that are selected by the same areas.
type group struct {
	areas engine.Areas
	// ranged says that a partition can be any range of the areas, and not just one.
	ranged bool
	// fromTree says that the counts are not for checking, so the quick way to them will do.
	fromTree bool
	tables   []engine.Projection
}

func (g *group) selectsLike(other *group) bool {
	sameAreas := g.areas.Level == other.areas.Level && slices.Equal(g.areas.Spans, other.areas.Spans)
	return sameAreas && g.ranged == other.ranged
}

// groupTables finds the areas by which each table is selected. asked is the user's partition level, or nil.
func groupTables(
	ctx context.Context, db engine.Database, tables []engine.Projection,
	selected selection.Selection, asked *schema.Entity,
) (groups []*group, err error) {
	for _, t := range tables {
		level, ranged, err := partitionLevel(ctx, db, tables, selected, t.Entity, asked)
		if err != nil {
			return nil, err
		}
		areas, err := selected.Cover(db, t.Entity, level)
		if err != nil {
			return nil, err
		}
		g := &group{areas: areas, ranged: ranged}
		if i := slices.IndexFunc(groups, g.selectsLike); i >= 0 {
			g = groups[i]
		} else {
			groups = append(groups, g)
		}
		g.tables = append(g.tables, t)
	}
	return groups, nil
}

// partitionLevel is the level at which the engine selects e. ranged says that any range of its areas will do.
func partitionLevel(
	ctx context.Context, db engine.Database, tables []engine.Projection,
	selected selection.Selection, e, asked *schema.Entity,
) (level *schema.Entity, ranged bool, err error) {
	if e.Scope().IsRoot() {
		return e.Scope(), false, nil
	}
	if asked != nil && !asked.Contains(e) {
		asked = nil
	}
	wanted, err := selected.Cover(db, e, e.Scope())
	if err != nil {
		return nil, false, err
	}
	level, err = db.Partition(ctx, engine.Request{Areas: wanted, Tables: tables}, asked)
	return level, asked == nil && db.Traits().RandomAccess, err
}

// split packs the group's areas into parts of about partRows rows, or of the usual size for 0.
func (g *group) split(ctx context.Context, db engine.Database, partRows int64) ([]*Part, error) {
	usualRows := int64(selectedPartRows)
	if g.ranged {
		usualRows = rangedPartRows
	}
	counts := make([][]int64, len(g.tables))
	for i, t := range g.tables {
		var err error
		if counts[i], err = g.countRows(ctx, db, t.Entity); err != nil {
			return nil, err
		}
	}
	parts := g.pack(counts, cmp.Or(partRows, usualRows))
	for _, part := range parts {
		if err := part.findCodes(db); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// countRows returns the rows of e in each area.
func (g *group) countRows(ctx context.Context, db engine.Database, e *schema.Entity) ([]int64, error) {
	switch {
	case len(g.areas.Spans) == 0:
		return nil, nil
	case !g.areas.Level.Contains(e): // an ancestor that is only read from
		return make([]int64, column.Total(g.areas.Spans)), nil
	case g.fromTree:
		return engine.RowsPerArea(db, g.areas, e)
	}
	return db.Counts(ctx, g.areas, e)
}

// pack makes parts of even size, given each table's rows in each area. There is always at least one.
func (g *group) pack(counts [][]int64, partRows int64) []*Part {
	sizes, total := areaSizes(counts, column.Total(g.areas.Spans))
	wantedParts := max(1, (total+partRows-1)/partRows)
	target := total/wantedParts + 1

	part := &Part{Tables: g.tables}
	parts := []*Part{part}
	area := 0
	var filled int64
	for _, span := range g.areas.Spans {
		for row := span.Lo; row < span.Hi; row++ {
			size := sizes[area]
			full := filled >= target
			fillsOneAlone := filled > 0 && size >= target
			if size > 0 && (full || fillsOneAlone) {
				part = &Part{Number: len(parts), Tables: g.tables}
				parts = append(parts, part)
				filled = 0
			}
			partition := part.partitionFor(row, g.ranged)
			partition.Span.Hi = row + 1
			for table := range counts {
				partition.Rows[table] += counts[table][area]
			}
			filled += size
			area++
		}
	}
	for _, part := range parts {
		part.Areas = AreasOf(g.areas.Level, part.Partitions)
	}
	return parts
}

// areaSizes gives each area the rows of its largest table.
func areaSizes(counts [][]int64, areas int) (sizes []int64, total int64) {
	sizes = make([]int64, areas)
	for area := range sizes {
		for _, rows := range counts {
			sizes[area] = max(sizes[area], rows[area])
		}
		total += sizes[area]
	}
	return sizes, total
}

// partitionFor is the partition that takes an area: the last one if it may grow and ends just there, or a new one.
func (p *Part) partitionFor(row int, ranged bool) *Partition {
	continues := ranged && len(p.Partitions) > 0 && p.Partitions[len(p.Partitions)-1].Span.Hi == row
	if !continues {
		p.Partitions = append(p.Partitions, Partition{Span: column.Span{Lo: row}, Rows: make([]int64, len(p.Tables))})
	}
	return &p.Partitions[len(p.Partitions)-1]
}
