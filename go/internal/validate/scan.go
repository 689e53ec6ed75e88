package validate

import (
	"context"
	"strings"

	"rxdb/go/internal/column"
	"rxdb/go/internal/dataset"
	"rxdb/go/internal/digest"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/parquetio"
	"rxdb/go/internal/table"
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
func (r *run) scan(ctx context.Context, file *dataset.File, depth Level) (*scanned, error) {
	whole := &scanned{}
	if depth >= Reaggregate {
		whole.content = newContent()
	}
	footer, err := file.Footer()
	if err == nil {
		err = parallel.Map(ctx, r.pool, footer.Groups(), func(s *Scratch, group int) (*scanned, error) {
			return r.scanGroup(s, file, group, footer.Starts[group], footer.Starts[group+1]-footer.Starts[group], depth)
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
	if next.content != nil {
		s.content.Add(next.content.Table)
		for name, counter := range next.content.counters {
			s.content.counter(name).Merge(counter)
		}
	}
}

func (r *run) scanGroup(s *Scratch, file *dataset.File, group, start, rows int, depth Level) (*scanned, error) {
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
		if c.Role == table.Code || c.Generated() && depth >= Counts {
			if err := file.ReadGroup(&s.decoder, group, i, false, &s.generated[i]); err != nil {
				return nil, err
			}
		}
		if c.Role == table.Code {
			codes = append(codes, &s.generated[i])
		}
	}
	found.areas = findRuns(codes, rows)
	if depth >= Counts && file.Layout.Entity.IsRecord() {
		if err := r.checkGroupKeys(s, file, start, found); err != nil {
			return nil, err
		}
	}
	if depth < Reaggregate {
		return found, nil
	}
	found.content = newContent()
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

// addBatch digests some rows. read gives a column, or nil if it must be passed over.
func (c *content) addBatch(hasher *digest.Hasher, layout *table.Layout, rows int, read func(col int) (*column.Vector, error)) error {
	keyColumn := layout.KeyColumn()
	if keyColumn < 0 {
		hasher.Weigh(nil, rows)
	} else if keys, err := read(keyColumn); err != nil {
		return err
	} else {
		c.Sums[layout.Columns[keyColumn].Name] += hasher.Weigh(keys, rows)
	}
	c.Rows += int64(rows)
	for i, col := range layout.Columns {
		if col.Role == table.State || i == keyColumn {
			continue
		}
		vector, err := read(i)
		if err != nil {
			return err
		}
		if vector == nil {
			continue
		}
		sum, counts := hasher.Sum(vector)
		if c.Sums[col.Name] += sum; col.Role == table.Variable {
			c.counter(col.Name).Add(vector.Values, counts)
		}
	}
	return nil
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
