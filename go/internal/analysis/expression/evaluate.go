package expression

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"rxdb/go/internal/analysis/combos"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/duckdb"
)

const (
	// mostRemembered bounds the combinations whose values a Run keeps.
	mostRemembered = 1 << 17
	// mostInterned is the most distinct values for which an input is worth numbering.
	mostInterned = 1 << 14
)

// Run is an expression within one scan. Several goroutines may evaluate it.
type Run struct {
	*Expression
	selection []selection.Area

	preparing sync.Mutex
	tables    map[*aggregate]*table

	// An expression of small-coded variables is computed once for each combination of their values.
	remembering sync.Mutex
	remembered  map[string]int // into results
	results     column.Values
}

// Begin readies the expression for a scan of some areas.
func (x *Expression) Begin(areas []selection.Area) *Run {
	return &Run{
		Expression: x,
		selection:  areas,
		tables:     map[*aggregate]*table{},
		remembered: map[string]int{},
		results:    column.Values{Type: x.Type},
	}
}

// Prepare computes the aggregates, the first time.
func (r *Run) Prepare(ctx context.Context) error {
	r.preparing.Lock()
	defer r.preparing.Unlock()
	for _, in := range r.inputs {
		if in.aggregate == nil || r.tables[in.aggregate] != nil {
			continue
		}
		computed, err := r.compute(ctx, in.aggregate)
		if err != nil {
			return err
		}
		r.tables[in.aggregate] = computed
	}
	return nil
}

// Evaluator is one worker's buffers for a Run.
type Evaluator struct {
	*Run
	ctx        context.Context
	read       column.Vector
	vectors    []*column.Vector // by input
	interned   column.Dictionary
	identities scan.Identities
	numbering  combos.Numbering
}

// NewEvaluator serves one goroutine, once the Run is prepared.
func (r *Run) NewEvaluator(ctx context.Context) *Evaluator {
	ev := &Evaluator{Run: r, ctx: ctx}
	for range r.inputs {
		ev.vectors = append(ev.vectors, &column.Vector{})
	}
	return ev
}

// Evaluate fills into with the expression's value for each row.
// A null is not applicable if one of the inputs is, and otherwise missing.
func (ev *Evaluator) Evaluate(batch scan.Batch, form scan.Form, into *column.Vector) error {
	if batch.Len() == 0 {
		into.SetPlain(ev.Type)
		return nil
	}
	repeats := true
	for i, in := range ev.inputs {
		if err := ev.readInput(batch, in, min(form, scan.States)); err != nil {
			return err
		}
		ev.interned.Intern(&ev.read, mostInterned)
		ev.vectors[i].CopyFrom(&ev.read)
		repeats = repeats && ev.read.Shape != column.Plain
	}
	if repeats {
		return ev.byCombination(batch.Len(), into)
	}
	values, err := ev.calculate(ev.vectors, batch.Len())
	if err == nil {
		into.CopyFrom(&column.Vector{Values: values})
	}
	return err
}

func (ev *Evaluator) readInput(batch scan.Batch, in *input, form scan.Form) error {
	if in.aggregate == nil {
		return scan.AsShown(batch, in.column, form, &ev.read)
	}
	if err := ev.identities.Read(batch, in.aggregate.owner); err != nil {
		return err
	}
	ev.tables[in.aggregate].lookUp(&ev.identities, &ev.read)
	return nil
}

// byCombination finds the value of each combination of inputs that occurs, and gives it to the rows that have it.
func (ev *Evaluator) byCombination(rows int, into *column.Vector) error {
	n := &ev.numbering
	n.Reset(rows)
	dictionaries := make([]column.Dictionary, len(ev.inputs))
	for i, v := range ev.vectors {
		n.Add(v, &dictionaries[i])
	}
	occurring, _ := n.Count()
	combinations := make([]*column.Vector, len(ev.inputs))
	for i, digits := range n.Digits(occurring) {
		combinations[i] = &column.Vector{Shape: column.Indexed, Values: &dictionaries[i].Values, Index: digits}
	}
	values, err := ev.recall(combinations, len(occurring))
	if err != nil {
		return err
	}
	var distinct column.Dictionary
	entryOf := make([]uint32, n.Cells)
	for i, cell := range occurring {
		entryOf[cell] = uint32(distinct.Add(values, i))
	}
	into.Translate(&column.Vector{Shape: column.Indexed, Index: n.Cell}, entryOf, &distinct.Values)
	return nil
}

// recall is calculate, but only for the rows that no batch has had before.
func (ev *Evaluator) recall(inputs []*column.Vector, rows int) (*column.Values, error) {
	if rows > mostRemembered/8 {
		return ev.calculate(inputs, rows)
	}
	ev.remembering.Lock()
	defer ev.remembering.Unlock()
	if len(ev.remembered) > mostRemembered {
		clear(ev.remembered)
		ev.results.Reset(ev.Type)
	}
	keys := make([]string, rows)
	var unknown []uint32
	for row := range keys {
		keys[row] = keyOf(inputs, row)
		if _, known := ev.remembered[keys[row]]; !known {
			unknown = append(unknown, uint32(row))
		}
	}
	if err := ev.remember(inputs, unknown, keys); err != nil {
		return nil, err
	}
	values := &column.Values{Type: ev.Type}
	for _, key := range keys {
		values.AppendFrom(&ev.results, ev.remembered[key])
	}
	return values, nil
}

func (ev *Evaluator) remember(inputs []*column.Vector, rows []uint32, keys []string) error {
	if len(rows) == 0 {
		return nil
	}
	chosen := make([]*column.Vector, len(inputs))
	for i, v := range inputs {
		chosen[i] = &column.Vector{}
		chosen[i].Gather(v, rows)
	}
	values, err := ev.calculate(chosen, len(rows))
	if err != nil {
		return err
	}
	for i, row := range rows {
		ev.remembered[keys[row]] = ev.results.Len()
		ev.results.AppendFrom(values, i)
	}
	return nil
}

// keyOf spells out a row's values and states.
func keyOf(inputs []*column.Vector, row int) string {
	key := make([]byte, 0, 64)
	for _, v := range inputs {
		entry := v.Entry(row)
		state := v.Values.State(entry)
		key = append(key, byte(state))
		switch {
		case state != column.Valid:
		case v.Values.Type == column.Text:
			key = binary.AppendUvarint(key, uint64(len(v.Values.Text(entry))))
			key = append(key, v.Values.Text(entry)...)
		default:
			key = binary.LittleEndian.AppendUint64(key, v.Values.Hash(entry)) // which is one-to-one for numbers
		}
	}
	return string(key)
}

// calculate has DuckDB compute a value for each row.
func (ev *Evaluator) calculate(inputs []*column.Vector, rows int) (*column.Values, error) {
	db, err := duckdb.Calculator()
	if err != nil {
		return nil, err
	}
	feed := duckdb.FeedOf(ev.feedColumns(), duckdb.Block{Vectors: inputs, Rows: column.Span{Hi: rows}})
	columns, err := db.Columns(ev.ctx, "SELECT "+ev.value()+ev.from(), feed)
	if err != nil {
		return nil, ev.blame(err)
	}
	values := &columns[0]
	for row, state := range values.States {
		isNotApplicable := func(v *column.Vector) bool { return v.Values.State(v.Entry(row)) == column.NotApplicable }
		if state != column.Valid && slices.ContainsFunc(inputs, isNotApplicable) {
			values.States[row] = column.NotApplicable
		}
	}
	return values, nil
}
