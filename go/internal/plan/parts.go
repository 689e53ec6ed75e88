package plan

import (
	"context"
	"slices"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Rows in a part's largest table. An engine that selects area by area is slow,
// so its parts are smaller, and an interruption loses less.
const (
	rangedPartRows   = 1 << 20
	selectedPartRows = 1 << 18
)

// Part is the unit of work and of resume: consecutive partitions, written as one file for each table.
type Part struct {
	// Number counts the parts that share these tables.
	Number     int
	Areas      engine.Areas
	Tables     []engine.Projection
	Partitions []Partition
}

// Partition is one engine selection: an area, or natively a range of areas.
type Partition struct {
	Span           column.Span
	Code, LastCode string
	// Rows is the engine's independent count for each of the part's tables.
	Rows []int64
}

// Rows is the expected number of rows of the part's i'th table.
func (p *Part) Rows(i int) (rows int64) {
	for _, partition := range p.Partitions {
		rows += partition.Rows[i]
	}
	return rows
}

// group is the tables that are selected by the same areas.
type group struct {
	areas  engine.Areas
	ranged bool
	// fromTree says that the counts are not for checking, so the quick way to them will do.
	fromTree bool
	tables   []engine.Projection
}

func groupTables(ctx context.Context, db engine.Database, tables []engine.Projection, selected selection.Selection, partition *schema.Entity) ([]*group, error) {
	var groups []*group
	for _, t := range tables {
		level, ranged, err := partitionLevel(ctx, db, t.Entity, partition)
		if err != nil {
			return nil, err
		}
		next := &group{ranged: ranged}
		if next.areas, err = selected.Cover(db, t.Entity, level); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(groups, func(g *group) bool {
			return g.areas.Level == next.areas.Level && g.ranged == next.ranged && slices.Equal(g.areas.Spans, next.areas.Spans)
		}); i >= 0 {
			next = groups[i]
		} else {
			groups = append(groups, next)
		}
		next.tables = append(next.tables, t)
	}
	return groups, nil
}

// countRows returns the rows of e, which is at or below the areas' level, in each area.
func (g *group) countRows(ctx context.Context, db engine.Database, e *schema.Entity) ([]int64, error) {
	switch {
	case len(g.areas.Spans) == 0:
		return nil, nil
	case g.fromTree:
		return engine.RowsPerArea(db, g.areas, e)
	}
	return db.Counts(ctx, g.areas, e)
}

// split packs the group's areas into parts of even size. There is always at least one.
func (g *group) split(ctx context.Context, db engine.Database, partRows int64) (_ []*Part, err error) {
	if partRows == 0 {
		if partRows = selectedPartRows; g.ranged {
			partRows = rangedPartRows
		}
	}
	counts, sizes := make([][]int64, len(g.tables)), make([]int64, column.Total(g.areas.Spans))
	for i, t := range g.tables {
		if !g.areas.Level.Contains(t.Entity) {
			counts[i] = make([]int64, len(sizes)) // an ancestor that is only read from
		} else if counts[i], err = g.countRows(ctx, db, t.Entity); err != nil {
			return nil, err
		}
		for area, n := range counts[i] {
			sizes[area] = max(sizes[area], n)
		}
	}
	var total, filled int64
	for _, size := range sizes {
		total += size
	}
	target := total/max(1, (total+partRows-1)/partRows) + 1
	parts, area := []*Part{{Tables: g.tables}}, 0
	for _, span := range g.areas.Spans {
		for row := span.Lo; row < span.Hi; row, area = row+1, area+1 {
			if sizes[area] > 0 && (filled >= target || filled > 0 && sizes[area] >= target) {
				parts, filled = append(parts, &Part{Number: len(parts), Tables: g.tables}), 0
			}
			part := parts[len(parts)-1]
			if !g.ranged || row == span.Lo || len(part.Partitions) == 0 {
				part.Partitions = append(part.Partitions, Partition{Span: column.Span{Lo: row}, Rows: make([]int64, len(counts))})
			}
			last := &part.Partitions[len(part.Partitions)-1]
			for i := range counts {
				last.Rows[i] += counts[i][area]
			}
			last.Span.Hi, filled = row+1, filled+sizes[area]
		}
	}
	for _, part := range parts {
		if err := part.name(db, g.areas.Level); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// name sets the part's areas and its partitions' codes.
func (p *Part) name(tree engine.Tree, level *schema.Entity) error {
	spans := make([]column.Span, len(p.Partitions))
	for i, partition := range p.Partitions {
		spans[i] = partition.Span
	}
	p.Areas = engine.Areas{Level: level, Spans: column.Union(spans)}
	rest := p.Partitions
	for _, span := range p.Areas.Spans {
		codes, err := engine.Codes(tree, level, span)
		if err != nil {
			return err
		}
		for ; len(rest) > 0 && rest[0].Span.Hi <= span.Hi; rest = rest[1:] {
			rest[0].Code, rest[0].LastCode = codes.Format(rest[0].Span.Lo-span.Lo), codes.Format(rest[0].Span.Hi-1-span.Lo)
		}
	}
	return nil
}

// ForReading plans the fetches that give the selected rows of e, the last of the tables.
// The others are its ancestors. It returns the number of rows too, and stops
// once they reach a limit other than 0.
func ForReading(ctx context.Context, db engine.Database, selected selection.Selection, tables []engine.Projection, limit int64) (requests []engine.Request, rows int64, err error) {
	e := tables[len(tables)-1].Entity
	level, ranged, err := partitionLevel(ctx, db, e, nil)
	if err != nil {
		return nil, 0, err
	}
	g := &group{ranged: ranged, fromTree: ranged, tables: tables}
	if g.ranged {
		level = db.Schema().Root() // nothing is held in memory, so one fetch can be of any size
	}
	if g.areas, err = selected.Cover(db, e, level); err != nil || len(g.areas.Spans) == 0 {
		return nil, 0, err
	}
	problems, err := db.Unavailable(ctx, tables)
	if err != nil {
		return nil, 0, err
	}
	if len(problems) > 0 {
		remedy := "Only a read or tabulation that names other columns can do without these."
		if slices.ContainsFunc(problems, func(p engine.Problem) bool { return p.Variable == "" }) {
			remedy = "Check that the database is whole, and that all its files are of one release."
		}
		return nil, 0, Unreadable(problems, remedy)
	}
	parts, err := g.split(ctx, db, min(limit, selectedPartRows))
	for _, part := range parts {
		if limit > 0 && rows >= limit {
			break
		}
		requests = append(requests, engine.Request{Areas: part.Areas, Tables: tables})
		rows += part.Rows(len(tables) - 1)
	}
	return requests, rows, err
}

// partitionLevel is the level at which the engine selects e. ranged says that any range of its areas will do.
func partitionLevel(ctx context.Context, db engine.Database, e, asked *schema.Entity) (level *schema.Entity, ranged bool, err error) {
	if e.Scope().IsRoot() {
		return e.Scope(), false, nil
	}
	if asked != nil && !asked.Contains(e) {
		asked = nil
	}
	level, err = db.Partition(ctx, e.Scope(), asked)
	return level, asked == nil && db.Traits().RandomAccess, err
}
