package validate

import (
	"context"
	"strings"

	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
)

// Scratch is one worker's buffers.
type Scratch struct {
	decoder   parquetio.Decoder
	hasher    digest.Hasher
	generated []column.Vector // by column position
	vector    column.Vector
	numbers   [3][]int64
	keys      column.Values
}

// scanned is what one pass found in a file, or in one of its row groups.
type scanned struct {
	areas       []areaRun
	first, last position
	links       digest.Sum
	content     *content // nil unless the values were read
	incomplete  bool
}

// areaRun is consecutive rows with the same area codes.
type areaRun struct {
	// path is the codes from the top, each followed by a NUL.
	path string
	rows int
}

// codeAt is the run's code at a depth below the root, from 1.
func (a areaRun) codeAt(depth int) string {
	rest, code := a.path, ""
	for range depth {
		code, rest, _ = strings.Cut(rest, "\x00")
	}
	return code
}

// scan reads a file's area codes; from the Counts level its keys, and from Reaggregate its values.
func (r *run) scan(ctx context.Context, file *dataset.File, depth Level, withOrder bool) (*scanned, error) {
	whole := &scanned{}
	if depth >= Reaggregate {
		whole.content = newContent()
	}
	footer, err := file.Footer()
	if err == nil {
		err = parallel.Map(ctx, r.pool, footer.Groups(), func(s *Scratch, group int) (*scanned, error) {
			return r.scanGroup(s, file, group, column.Span{Lo: footer.Starts[group], Hi: footer.Starts[group+1]}, depth, withOrder)
		}, func(group int, found *scanned) error {
			if depth >= Counts && file.Layout.Entity.IsRecord() && len(found.areas) > 0 {
				r.checkStep(file, footer.Starts[group], whole.last, found.first)
				whole.last = found.last
			}
			whole.extend(found)
			r.advance(int64(footer.Starts[group+1] - footer.Starts[group]))
			return nil
		})
	}
	if err != nil {
		for _, c := range []check{checkKeys, checkFrequencies} {
			if c.level <= r.level && r.absorb(c, err) != nil {
				return nil, err
			}
		}
		return &scanned{incomplete: true}, nil
	}
	return whole, nil
}

func (s *scanned) extend(next *scanned) {
	for _, area := range next.areas {
		if last := len(s.areas) - 1; last >= 0 && s.areas[last].path == area.path {
			s.areas[last].rows += area.rows
		} else {
			s.areas = append(s.areas, area)
		}
	}
	s.links += next.links
	if next.content != nil {
		s.content.merge(next.content)
	}
}

func (r *run) scanGroup(s *Scratch, file *dataset.File, group int, span column.Span, depth Level, withOrder bool) (*scanned, error) {
	start, rows := span.Lo, span.Len()
	found := &scanned{}
	if rows == 0 {
		return found, nil
	}
	var codes []*column.Vector
	for i, c := range file.Columns {
		if c.Generated() && i == len(s.generated) {
			s.generated = append(s.generated, column.Vector{})
		}
	}
	for i, c := range file.Columns {
		if c.Role == layout.Code || c.Generated() && depth >= Counts {
			if err := file.ReadGroup(&s.decoder, group, i, false, &s.generated[i]); err != nil {
				return nil, err
			}
		}
		if c.Role == layout.Code {
			codes = append(codes, &s.generated[i])
		}
	}
	found.areas = findRuns(codes, rows)
	if depth >= Counts {
		found.links = sumLinks(s, file, found.areas)
	}
	if depth >= Counts && file.Layout.Entity.IsRecord() {
		if err := r.checkGroupKeys(s, file, start, found); err != nil {
			return nil, err
		}
	}
	if depth < Reaggregate {
		return found, nil
	}
	found.content = newContent()
	found.content.withOrder = withOrder
	found.content.start = start
	return found, found.content.addBatch(&s.hasher, file.Layout, rows, func(i int) (*column.Vector, error) {
		if file.Columns[i].Generated() {
			return &s.generated[i], nil
		}
		err := file.ReadGroup(&s.decoder, group, i, true, &s.vector)
		if err != nil {
			return nil, r.absorb(checkFrequencies, err) // and go on to the other columns
		}
		return &s.vector, nil
	})
}

func findRuns(codes []*column.Vector, rows int) (runs []areaRun) {
	ends := make([]int, len(codes))
	var path []byte
	for row := 0; row < rows; {
		end := rows
		path = path[:0]
		for i, v := range codes {
			if ends[i] <= row {
				ends[i] = v.RunEnd(row)
			}
			end, path = min(end, ends[i]), append(append(path, v.Values.Text(v.Entry(row))...), 0)
		}
		runs, row = append(runs, areaRun{string(path), end - row}), end
	}
	return runs
}

// sumLinks adds up a link for each row of a row group, by the parent that its columns name.
func sumLinks(s *Scratch, file *dataset.File, areas []areaRun) (links digest.Sum) {
	parent := file.Layout.Entity.Parent
	if parent == nil {
		return 0
	}
	depth := len(parent.Scope().Path()) - 1
	if !parent.IsRecord() {
		for _, area := range areas {
			links += digest.Sum(area.rows) * digest.ScopeOf(area.codeAt(depth)).Link(0)
		}
		return links
	}
	s.numbers[0] = s.generated[file.Find(layout.Seq, parent)].Ints(s.numbers[0])
	parentSeq := s.numbers[0]
	for _, area := range areas {
		scope := digest.ScopeOf(area.codeAt(depth))
		for _, seq := range parentSeq[:area.rows] {
			links += scope.Link(seq)
		}
		parentSeq = parentSeq[area.rows:]
	}
	return links
}
