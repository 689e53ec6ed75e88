package expression

import (
	"context"
	"slices"
	"sync"

	"rxdb/go/internal/analysis/combos"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/duckdb"
)

const (
	// mostRemembered bounds the combinations whose values a Run keeps.
	mostRemembered = 1 << 17
	// mostInterned is the most distinct values for which an input is worth numbering.
	mostInterned = 1 << 14
	// fewCombinations are quicker to compute, whether they occur or not, than to look for in a batch.
	fewCombinations = 1 << 11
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
	// cautious is set once the expression has failed on a combination that may not occur.
	cautious bool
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
	if ev.hasFewCombinations() && !ev.cautious {
		if err := ev.byTable(into); fault.KindOf(err) != fault.Usage {
			return err
		}
		ev.cautious = true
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

// hasFewCombinations reports whether the inputs are one or two vectors of few entries, as most are.
func (ev *Evaluator) hasFewCombinations() bool {
	combinations := 1
	for _, v := range ev.vectors {
		combinations *= v.Values.Len()
		if v.Shape != column.Small {
			return false
		}
	}
	return len(ev.vectors) == 1 || (len(ev.vectors) == 2 && combinations <= fewCombinations)
}

// byTable computes every combination of the inputs' entries, so that a row costs one look into a table.
func (ev *Evaluator) byTable(into *column.Vector) error {
	first, last := ev.vectors[0], ev.vectors[len(ev.vectors)-1]
	width := last.Values.Len()
	combinations := width
	inputs := []*column.Vector{{Values: last.Values}}
	if first != last {
		combinations *= first.Values.Len()
		inputs = []*column.Vector{
			{Shape: column.Small, Values: first.Values},
			{Shape: column.Small, Values: last.Values},
		}
		for i := range combinations {
			inputs[0].Small = append(inputs[0].Small, uint8(i/width))
			inputs[1].Small = append(inputs[1].Small, uint8(i%width))
		}
	}
	values, err := ev.recall(inputs, combinations)
	if err != nil {
		return err
	}
	var distinct column.Dictionary
	table := make([]uint32, combinations)
	for i := range table {
		table[i] = uint32(distinct.Add(values, i))
	}
	switch {
	case first == last:
		into.Translate(first, table, &distinct.Values)
	case distinct.Len() <= 256:
		lookUpPairs(into.SetSmall(&distinct.Values, first.Len()), first.Small, last.Small, table, width)
	default:
		lookUpPairs(into.SetIndexed(&distinct.Values, first.Len()), first.Small, last.Small, table, width)
	}
	return nil
}

func lookUpPairs[T uint8 | uint32](out []T, first, last []uint8, table []uint32, width int) {
	first, last = first[:len(out)], last[:len(out)]
	for row := range out {
		out[row] = T(table[int(first[row])*width+int(last[row])])
	}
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
