package expression

import (
	"context"
	"slices"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// partial is the values of consecutive owners, as far as some rows go.
type partial struct {
	owners scan.Identities
	values []int64
	// hasTerm is 1 for an owner with a term that is not null.
	hasTerm []uint8
}

// folder folds the batches of one scan into a table.
type folder struct {
	*fold
	run   *Run // of the term
	owner *schema.Entity
	table *table
	// open has the values from slot first on, which are not yet in a block.
	open  partial
	first int
}

type foldScratch struct {
	evaluator  *Evaluator
	vector     column.Vector
	identities scan.Identities
	terms      []int64
	isValid    []uint8
}

func (f *fold) over(ctx context.Context, descendants *scan.Scan, owner *schema.Entity, into *table) error {
	w := &folder{fold: f, run: f.term.Begin(nil), owner: owner, table: into}
	foldBatch := func(s *foldScratch, batch scan.Batch) (*partial, error) { return w.foldBatch(ctx, s, batch) }
	if err := scan.Map(ctx, descendants, foldBatch, w.take); err != nil {
		return err
	}
	w.closeBlock(len(w.open.values))
	return nil
}

func (w *folder) foldBatch(ctx context.Context, s *foldScratch, batch scan.Batch) (*partial, error) {
	if s.evaluator == nil {
		s.evaluator = w.run.NewEvaluator(ctx)
	}
	if err := s.identities.Read(batch, w.owner); err != nil {
		return nil, err
	}
	if err := s.evaluator.Evaluate(batch, scan.Nulls, &s.vector); err != nil {
		return nil, err
	}
	p := &partial{owners: numberOwners(&s.identities)}
	p.grow(len(p.owners.Seqs), w.kind)
	entries := s.vector.Values
	terms := slices.Repeat([]int64{w.kind.start()}, entries.Len())
	isValid := make([]uint8, entries.Len())
	for entry, term := range entries.Ints {
		if entries.State(entry) == column.Valid {
			terms[entry] = term
			isValid[entry] = 1
		}
	}
	s.terms = column.Resize(s.terms, batch.Len())
	s.isValid = column.Resize(s.isValid, batch.Len())
	column.Lookup(&s.vector, terms, s.terms)
	column.Lookup(&s.vector, isValid, s.isValid)
	return p, w.add(p, s.identities.Seqs, s.terms, s.isValid)
}

// add folds terms into the places of p that owners gives.
func (w *folder) add(p *partial, owners, terms []int64, isValid []uint8) error {
	for row, owner := range owners {
		p.hasTerm[owner] |= isValid[row]
	}
	if w.kind.apply(p.values, owners, terms) {
		return mistake(w.term.text, -1, "a sum is too large for an integer; cast its argument to DOUBLE")
	}
	return nil
}

func (p *partial) grow(owners int, kind foldKind) {
	more := owners - len(p.values)
	p.values = append(p.values, slices.Repeat([]int64{kind.start()}, more)...)
	p.hasTerm = append(p.hasTerm, make([]uint8, more)...)
}

// numberOwners lists the owners from the first to the last of each scope, and puts each row's place in that list
// where its seq was.
func numberOwners(rows *scan.Identities) (owners scan.Identities) {
	owners.Seqs = make([]int64, 0, len(rows.Seqs)/2)
	for _, run := range rows.Scopes {
		seqs := rows.Seqs[run.Rows.Lo:run.Rows.Hi]
		first, last := seqs[0], seqs[len(seqs)-1]
		lo := len(owners.Seqs)
		for seq := first; seq <= last; seq++ {
			owners.Seqs = append(owners.Seqs, seq)
		}
		for i := range seqs {
			seqs[i] += int64(lo) - first
		}
		run.Rows = column.Span{Lo: lo, Hi: len(owners.Seqs)}
		owners.Scopes = append(owners.Scopes, run)
	}
	return owners
}

// take joins a batch's values to those before. Only the last owner can have more rows to come.
func (w *folder) take(p *partial) error {
	places := w.table.assignSlots(&p.owners)
	for i := range places {
		places[i] -= int64(w.first)
	}
	w.open.grow(w.table.slots-w.first, w.kind)
	if err := w.add(&w.open, places, p.values, p.hasTerm); err != nil {
		return err
	}
	w.closeBlock(len(w.open.values) - 1)
	return nil
}

// closeBlock moves the first open values to the table.
func (w *folder) closeBlock(owners int) {
	if owners <= 0 {
		return
	}
	values := &column.Values{Type: column.Int64, Ints: slices.Clone(w.open.values[:owners])}
	for owner, hasTerm := range w.open.hasTerm[:owners] {
		if hasTerm == 0 && w.table.ofNone.State(0) != column.Valid {
			values.Ints[owner] = 0
			values.SetState(owner, column.Missing)
		}
	}
	w.table.blocks = append(w.table.blocks, packedBlock(w.first, values))
	w.first += owners
	w.open.values = slices.Delete(w.open.values, 0, owners)
	w.open.hasTerm = slices.Delete(w.open.hasTerm, 0, owners)
}
