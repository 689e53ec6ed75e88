package engine

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// CountedRows is Tree.Rows for a whole database: the schema's count, or 0 for an entity that cannot be read.
func CountedRows(e *schema.Entity) int {
	if e.Rows == nil {
		return 0
	}
	return int(*e.Rows)
}

// offsetAt returns the first row of e under one row of its parent.
func offsetAt(t Tree, e *schema.Entity, parent int) (int, error) {
	offsets, err := t.Offsets(e, column.Span{Lo: parent, Hi: parent}, nil)
	if err != nil {
		return 0, err
	}
	return int(offsets[0]), nil
}

// Down returns the rows of e that descend from some rows of its ancestor from.
func Down(t Tree, from *schema.Entity, rows column.Span, e *schema.Entity) (column.Span, error) {
	bounds := []uint32{uint32(rows.Lo), uint32(rows.Hi)}
	err := descend(t, from, bounds, e)
	return column.Span{Lo: int(bounds[0]), Hi: int(bounds[1])}, err
}

// Stride is the spacing of the entries that Up looks at one by one. A Tree on disk can keep these in memory.
const Stride = 1024

// Up returns the rows of ancestor from the one above the first of rows to the one above the last.
func Up(t Tree, e *schema.Entity, rows column.Span, ancestor *schema.Entity) (_ column.Span, err error) {
	for ; e != ancestor && rows.Len() > 0; e = e.Parent {
		if rows.Lo, err = parentOf(t, e, rows.Lo); err != nil {
			return column.Span{}, err
		}
		if rows.Hi, err = parentOf(t, e, rows.Hi-1); err != nil {
			return column.Span{}, err
		}
		rows.Hi++
	}
	return rows, nil
}

// parentOf returns the first parent whose rows of e end beyond row. It finds the block of Stride parents first.
func parentOf(t Tree, e *schema.Entity, row int) (int, error) {
	parents := t.Rows(e.Parent)
	lastBlock := (parents - 1) / Stride
	var failure error
	block := sort.Search(lastBlock, func(block int) bool {
		end, err := offsetAt(t, e, (block+1)*Stride)
		failure = cmp.Or(failure, err)
		return end > row
	})
	if failure != nil {
		return 0, failure
	}
	candidates := column.Span{Lo: block * Stride, Hi: min((block+1)*Stride, parents)}
	offsets, err := t.Offsets(e, candidates, nil)
	if err != nil {
		return 0, err
	}
	ends := offsets[1:]
	within := sort.Search(len(ends)-1, func(i int) bool { return int(ends[i]) > row })
	return candidates.Lo + within, nil
}

// RowsOf returns the rows of e that lie within the areas or, if e is above them, that hold them.
func RowsOf(t Tree, areas Areas, e *schema.Entity) (_ []column.Span, err error) {
	spans := make([]column.Span, len(areas.Spans))
	if !areas.Level.Contains(e) {
		for i, span := range areas.Spans {
			if spans[i], err = Up(t, areas.Level, span, e); err != nil {
				return nil, err
			}
		}
		return column.Union(spans), nil
	}
	var bounds []uint32
	for _, span := range areas.Spans {
		bounds = append(bounds, uint32(span.Lo), uint32(span.Hi))
	}
	if err := descend(t, areas.Level, bounds, e); err != nil {
		return nil, err
	}
	for i := range spans {
		spans[i] = column.Span{Lo: int(bounds[2*i]), Hi: int(bounds[2*i+1])}
	}
	return column.Union(spans), nil
}

// FirstRows returns the first row of e under each of the rows of its ancestor from,
// and after them the end of the last.
func FirstRows(t Tree, from *schema.Entity, rows column.Span, e *schema.Entity) ([]uint32, error) {
	firsts := appendBounds(nil, rows)
	return firsts, descend(t, from, firsts, e)
}

// appendBounds lists each row of a span, and its end.
func appendBounds(bounds []uint32, rows column.Span) []uint32 {
	bounds = slices.Grow(bounds, rows.Len()+1)
	for row := rows.Lo; row <= rows.Hi; row++ {
		bounds = append(bounds, uint32(row))
	}
	return bounds
}

// descend replaces each of some ascending rows of from with the first row of its descendant e under it.
func descend(t Tree, from *schema.Entity, rows []uint32, e *schema.Entity) error {
	if e == from {
		return nil
	}
	if err := descend(t, from, rows, e.Parent); err != nil {
		return err
	}
	var buffer []uint32
	for rest := rows; len(rest) > 0; {
		near := nearEntries(rest)
		rest = rest[len(near):]
		lo := near[0]
		parents := column.Span{Lo: int(lo), Hi: int(near[len(near)-1])}
		buffer = column.Resize(buffer, parents.Len()+1)
		offsets, err := t.Offsets(e, parents, buffer)
		if err != nil {
			return err
		}
		for i, parent := range near {
			near[i] = offsets[parent-lo]
		}
	}
	return nil
}

// nearEntries returns as many of some ascending entries, from the first on, as are worth reading at once.
func nearEntries(entries []uint32) []uint32 {
	const (
		window  = 1 << 16 // bounds the memory
		longGap = 2048    // is cheaper to skip than to read
	)
	n := 1
	for n < len(entries) && entries[n] <= min(entries[0]+window, entries[n-1]+longGap) {
		n++
	}
	return entries[:n]
}

// Codes returns the full codes of some areas. The root's is empty.
func Codes(t Tree, area *schema.Entity, rows column.Span) (*column.Values, error) {
	codes := &column.Values{Type: column.Text}
	if area.IsRoot() || rows.Len() == 0 {
		codes.Ends = make([]uint32, rows.Len())
		return codes, nil
	}
	parents, err := Up(t, area, rows, area.Parent)
	if err != nil {
		return nil, err
	}
	prefixes, err := Codes(t, area.Parent, parents)
	if err != nil {
		return nil, err
	}
	offsets, err := t.Offsets(area, parents, nil)
	if err != nil {
		return nil, err
	}
	local := &column.Values{Type: column.Text}
	if err := t.LocalCodes(area, rows, local); err != nil {
		return nil, err
	}
	codes.Ends = make([]uint32, 0, rows.Len())
	codes.Bytes = make([]byte, 0, len(local.Bytes)+rows.Len()*len(prefixes.Text(0)))
	parent := 0
	for i := range rows.Len() {
		for int(offsets[parent+1]) <= rows.Lo+i {
			parent++
		}
		codes.Bytes = append(codes.Bytes, prefixes.Text(parent)...)
		codes.AppendText(local.Text(i))
	}
	return codes, nil
}

// Find returns the row of the area with this full code, or -1.
func Find(t Tree, area *schema.Entity, code string) (int, error) {
	return findUnder(t, area.Path()[1:], 0, []byte(code))
}

func findUnder(t Tree, path []*schema.Entity, parent int, code []byte) (int, error) {
	if len(path) == 0 {
		if len(code) > 0 {
			return -1, nil
		}
		return parent, nil
	}
	rows, err := Down(t, path[0].Parent, column.Span{Lo: parent, Hi: parent + 1}, path[0])
	if err != nil {
		return -1, err
	}
	local := &column.Values{Type: column.Text}
	if err := t.LocalCodes(path[0], rows, local); err != nil {
		return -1, err
	}
	for i := range rows.Len() {
		rest, matches := bytes.CutPrefix(code, local.Text(i))
		if !matches {
			continue
		}
		row, err := findUnder(t, path[1:], rows.Lo+i, rest)
		if row >= 0 || err != nil {
			return row, err
		}
	}
	return -1, nil
}

// RowsPerArea returns the number of rows of e, which is at or below the areas' level, in each area.
func RowsPerArea(t Tree, areas Areas, e *schema.Entity) ([]int64, error) {
	if e == areas.Level {
		return slices.Repeat([]int64{1}, column.Total(areas.Spans)), nil
	}
	var firsts []uint32
	for _, span := range areas.Spans {
		firsts = appendBounds(firsts, span)
	}
	if err := descend(t, areas.Level, firsts, e); err != nil {
		return nil, err
	}
	counts := make([]int64, 0, column.Total(areas.Spans))
	for _, span := range areas.Spans {
		for i := range span.Len() {
			counts = append(counts, int64(firsts[i+1]-firsts[i]))
		}
		firsts = firsts[span.Len()+1:]
	}
	return counts, nil
}

// CountedSchema returns a database's schema with the rows of every entity that can be read, counting them if need be.
func CountedSchema(ctx context.Context, db Database) (*schema.Schema, error) {
	s := db.Schema().Copy()
	whole := Areas{Level: db.Schema().Root(), Spans: []column.Span{{Hi: 1}}}
	for i, e := range db.Schema().Entities {
		if e.Rows != nil {
			continue
		}
		problems, err := db.Unavailable(ctx, []Projection{{Entity: e}})
		if err != nil {
			return nil, err
		}
		if len(problems) > 0 {
			continue
		}
		counts, err := db.Counts(ctx, whole, e)
		if err != nil {
			return nil, err
		}
		s.Entities[i].Rows = &counts[0]
	}
	return s, nil
}
