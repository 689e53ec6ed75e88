package diff

import (
	"context"
	"errors"
	"iter"
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
)

// mostSelected is the most areas that are asked of a database one by one. For more, one pass over all is quicker.
const mostSelected = 500

// hashed is a column of a batch, with the hash of each entry.
type hashed struct {
	*column.Vector
	hashes []uint64
}

func (h hashed) describe(row int) string { return h.Values.Describe(h.Entry(row)) }

// stretch is consecutive rows of one area, in one batch.
type stretch struct {
	code     string
	rows     column.Span
	firstSeq int64
	columns  []hashed
}

// take removes the first n rows and returns them.
func (s *stretch) take(n int) stretch {
	head := *s
	head.rows.Hi = s.rows.Lo + n
	s.rows.Lo += n
	s.firstSeq += int64(n)
	return head
}

// align visits the rows of some areas, with the same keys from each side. A's rows are held until B's come.
func (c *comparison) align(ctx context.Context, t table, codes []string, visit func(code string, a, b stretch)) error {
	nextOfA, stop := iter.Pull2(c.stretches(ctx, t, 0, codes))
	defer stop()
	held := map[string][]stretch{}
	for b, err := range c.stretches(ctx, t, 1, codes) {
		if err != nil {
			return err
		}
		for b.rows.Len() > 0 {
			if err := hold(held, b.code, nextOfA); err != nil {
				return err
			}
			a := &held[b.code][0]
			n := min(a.rows.Len(), b.rows.Len())
			visit(b.code, a.take(n), b.take(n))
			if a.rows.Len() == 0 {
				held[b.code] = slices.Delete(held[b.code], 0, 1)
			}
		}
	}
	// The end of a scan says whether its source changed meanwhile.
	_, err, _ := nextOfA()
	return err
}

// hold reads on until there are rows of an area.
func hold(held map[string][]stretch, code string, next func() (stretch, error, bool)) error {
	for len(held[code]) == 0 {
		s, err, more := next()
		if err != nil {
			return err
		}
		if !more {
			return fault.New(fault.DatabaseOpen, "A or B changed while they were being compared; try again")
		}
		held[s.code] = append(held[s.code], s)
	}
	return nil
}

var errStopped = errors.New("no more rows are wanted")

// stretches gives one side's rows of some areas, in that side's order.
func (c *comparison) stretches(ctx context.Context, t table, side int, codes []string) iter.Seq2[stretch, error] {
	wanted := map[string]bool{}
	for _, code := range codes {
		wanted[code] = true
	}
	produce := func(cut *cutter, batch scan.Batch) ([]stretch, error) { return cut.stretches(batch, t, side, wanted) }
	return func(yield func(stretch, error) bool) {
		s, err := c.scan(ctx, t, side, c.selectionOf(t, side, codes))
		if err != nil {
			yield(stretch{}, err)
			return
		}
		stopped := false
		err = scan.Map(ctx, s, produce, func(found []stretch) error {
			for _, one := range found {
				stopped = !yield(one, nil)
				if stopped {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !stopped {
			yield(stretch{}, err)
		}
	}
}

// selectionOf spares an engine the other areas. A dataset skips them cheaply, and a subset may refuse a selection.
func (c *comparison) selectionOf(t table, side int, codes []string) (areas []selection.Area) {
	scope := t.entities[side].Scope()
	isDataset := scan.DatasetOf(scan.Stored(c.sides[side].Source)) != nil
	if isDataset || scope.IsRoot() || len(codes) > mostSelected {
		return nil
	}
	for _, code := range codes {
		areas = append(areas, selection.Area{Entity: scope.Reference(), Code: code})
	}
	return areas
}

// cutter is one worker's buffers.
type cutter struct {
	identities scan.Identities
	vector     column.Vector
}

// stretches copies a batch's rows of the wanted areas. If it has none, its variables are not read.
func (cut *cutter) stretches(batch scan.Batch, t table, side int, wanted map[string]bool) ([]stretch, error) {
	if err := cut.identities.Read(batch, t.entities[side]); err != nil {
		return nil, err
	}
	var found []stretch
	var kept []uint32
	columns := make([]hashed, len(t.fields))
	for _, run := range cut.identities.Scopes {
		if !wanted[run.Code] {
			continue
		}
		rows := column.Span{Lo: len(kept), Hi: len(kept) + run.Rows.Len()}
		firstSeq := cut.identities.Seqs[run.Rows.Lo]
		found = append(found, stretch{code: run.Code, rows: rows, firstSeq: firstSeq, columns: columns})
		for row := run.Rows.Lo; row < run.Rows.Hi; row++ {
			kept = append(kept, uint32(row))
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	if len(kept) < batch.Len() {
		batch.Keep(kept)
	}
	for i, f := range t.fields {
		if err := f.read(batch, side, &cut.vector); err != nil {
			return nil, err
		}
		columns[i] = hashed{Vector: compactCopy(&cut.vector)}
		columns[i].hashes = columns[i].Values.Hashes(nil)
	}
	return found, nil
}

// compactCopy is a copy with no more entries than rows, so that a few held rows do not hold their whole batch's.
func compactCopy(v *column.Vector) *column.Vector {
	if v.Values.Len() <= v.Len() {
		return v.Clone()
	}
	compact := &column.Vector{}
	entries := compact.SetPlain(v.Values.Type)
	for row := range v.Len() {
		entries.AppendFrom(v.Values, v.Entry(row))
	}
	return compact
}
