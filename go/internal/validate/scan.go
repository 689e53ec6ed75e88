package validate

import (
	"context"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/recordkey"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// Scratch is one worker's buffers.
type Scratch struct {
	decoder   parquetio.Decoder
	hasher    digest.Hasher
	generated []generatedColumn // by column position
	vector    column.Vector
	hashes    []uint64
	ancestry  numbersInHand
}

// generatedColumn is a column of codes, keys or numbers, and the memory for it.
type generatedColumn struct {
	found   foundColumn
	vector  column.Vector
	numbers []int64
	keys    recordkey.Column
}

// scanned is what one pass found in a file, or in one of its row groups.
type scanned struct {
	areas       []areaRun
	first, last position
	links       digest.Sum
	content     *content // nil unless the values were read
	incomplete  bool
}

// reading says how much of a file to read: its area codes; from the Counts level its keys,
// and from Reaggregate its values.
type reading struct {
	depth     Level
	withOrder bool
}

// rowGroup is the generated columns of one row group, read into a worker's buffers.
type rowGroup struct {
	*Scratch
	file  *dataset.File
	index int
	rows  column.Span
	areas []areaRun
}

func (g *rowGroup) entity() *schema.Entity { return g.file.Layout.Entity }

// numbersOf returns an entity's Seq or Pos in each row.
func (g *rowGroup) numbersOf(role layout.Role, e *schema.Entity) []int64 {
	return g.generated[g.file.Find(role, e)].found.numbers
}

// rowNumber is how messages count a row of the group: within its file, from 1.
func (g *rowGroup) rowNumber(row int) int { return g.rows.Lo + row + 1 }

// scan reads a file. One that cannot be read is a finding, and comes back incomplete.
func (r *run) scan(ctx context.Context, file *dataset.File, how reading) (*scanned, error) {
	whole, err := r.scanGroups(ctx, file, how)
	if err == nil {
		return whole, nil
	}
	for _, c := range []check{checkKeys, checkFrequencies} {
		if c.level <= r.level && r.absorb(c, err) != nil {
			return nil, err
		}
	}
	return &scanned{incomplete: true}, nil
}

func (r *run) scanGroups(ctx context.Context, file *dataset.File, how reading) (*scanned, error) {
	footer, err := file.Footer()
	if err != nil {
		return nil, err
	}
	rowsOf := func(group int) column.Span { return column.Span{Lo: footer.Starts[group], Hi: footer.Starts[group+1]} }
	whole := &scanned{}
	if how.depth >= Reaggregate {
		whole.content = newContent()
	}
	scanOne := func(s *Scratch, group int) (*scanned, error) {
		return r.scanGroup(&rowGroup{Scratch: s, file: file, index: group, rows: rowsOf(group)}, how)
	}
	join := func(group int, found *scanned) error {
		if how.depth >= Counts && file.Layout.Entity.IsRecord() && len(found.areas) > 0 {
			r.checkStep(file, rowsOf(group).Lo+1, whole.last, found.first)
			whole.last = found.last
		}
		whole.extend(found)
		r.advance(int64(rowsOf(group).Len()))
		return nil
	}
	return whole, parallel.Map(ctx, r.pool, footer.Groups(), scanOne, join)
}

func (s *scanned) extend(next *scanned) {
	areas := next.areas
	if last := len(s.areas) - 1; last >= 0 && len(areas) > 0 && s.areas[last].path == areas[0].path {
		s.areas[last].rows += areas[0].rows
		areas = areas[1:]
	}
	s.areas = append(s.areas, areas...)
	s.links += next.links
	if next.content != nil {
		s.content.merge(next.content)
	}
}

func (r *run) scanGroup(g *rowGroup, how reading) (*scanned, error) {
	found := &scanned{}
	if g.rows.Len() == 0 {
		return found, nil
	}
	release := g.decoder.HoldOpen(g.file.FullPath)
	defer release()
	if err := g.readGenerated(how.depth); err != nil {
		return nil, err
	}
	found.areas = g.areas
	if how.depth >= Counts {
		found.links = g.sumLinks()
	}
	if how.depth >= Counts && g.entity().IsRecord() {
		if err := r.checkSpelling(g); err != nil {
			return nil, err
		}
		found.first, found.last = r.checkNumbers(g)
		if err := r.checkParentRows(g); err != nil {
			return nil, err
		}
	}
	if how.depth < Reaggregate {
		return found, nil
	}
	found.content = newContent()
	found.content.withOrder = how.withOrder
	found.content.start = g.rows.Lo
	read := func(col int) (foundColumn, error) { return r.readColumn(g, col) }
	return found, found.content.addBatch(&g.hasher, g.file.Layout, g.rows.Len(), read)
}

// readGenerated reads the area codes and, from the Counts level, the numbers.
func (g *rowGroup) readGenerated(depth Level) error {
	for i, c := range g.file.Columns {
		if c.Generated() && i == len(g.generated) {
			g.generated = append(g.generated, generatedColumn{})
		}
	}
	var codes []*column.Vector
	for i, c := range g.file.Columns {
		isNumber := c.Role == layout.Seq || c.Role == layout.Pos
		wanted := c.Role == layout.Code || isNumber && depth >= Counts
		if !wanted {
			continue
		}
		into := &g.generated[i]
		if err := g.file.ReadGroup(&g.decoder, g.index, i, false, &into.vector); err != nil {
			return err
		}
		switch {
		case !isNumber:
			into.found = foundColumn{vector: &into.vector}
			codes = append(codes, &into.vector)
		case into.vector.Shape == column.Plain:
			into.found = foundColumn{numbers: into.vector.Values.Ints}
		default:
			into.numbers = into.vector.Ints(into.numbers)
			into.found = foundColumn{numbers: into.numbers}
		}
	}
	g.areas = findRuns(codes, g.rows.Len())
	return nil
}

// readColumn gives nothing for a damaged variable, so that the other columns are still checked.
func (r *run) readColumn(g *rowGroup, col int) (foundColumn, error) {
	if g.file.Columns[col].Generated() {
		return g.generated[col].found, nil
	}
	if err := g.file.ReadGroup(&g.decoder, g.index, col, true, &g.vector); err != nil {
		return foundColumn{}, r.absorb(checkFrequencies, err)
	}
	return foundColumn{vector: &g.vector}, nil
}
