package stage

import (
	"sort"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// nesting numbers one record entity's rows from 0 within the request.
type nesting struct {
	// byScope is the first row in each area of the scope, from the engine's independent counts.
	byScope []uint32
	// byParent is the first row under each parent, where that is a record too. The link tables fill it.
	byParent []uint32
	// spans are the requested rows as the catalog numbers them, and starts is where each begins here.
	spans  []column.Span
	starts []int
}

func (r *Records) newNesting(e *schema.Entity) (*nesting, error) {
	scope := e.Scope()
	areas, err := engine.RowsOf(r.catalog, r.request.Areas, scope)
	if err != nil {
		return nil, err
	}
	n := &nesting{byScope: make([]uint32, r.catalog.Rows(scope)+1)}
	rows := 0
	for _, span := range areas {
		for row := span.Lo; row < span.Hi; row++ {
			records := r.catalog.Under(catalog.Area{Level: scope, Row: row}, e)
			n.spans = append(n.spans, records)
			n.starts = append(n.starts, rows)
			n.byScope[row+1] = uint32(records.Len())
			rows += records.Len()
		}
	}
	catalog.Accumulate(n.byScope)
	if e.Parent.IsRecord() && !r.request.CountOnly {
		n.byParent = make([]uint32, r.Rows(e.Parent)+1)
	}
	return n, nil
}

// localRow renumbers one of the catalog's rows. Areas keep their numbers.
func (r *Records) localRow(e *schema.Entity, row int) int {
	n := r.nestings[e]
	if n == nil {
		return row
	}
	i := sort.Search(len(n.spans), func(i int) bool { return n.spans[i].Hi > row })
	return n.starts[i] + row - n.spans[i].Lo
}

// linkTask reads the number of each record's parent.
func (r *Records) linkTask(partition catalog.Area, e *schema.Entity) runner.Task {
	rows := r.catalog.Under(partition, e)
	parents := r.catalog.Under(partition, e.Parent)
	hasOneParent := e.Parent == partition.Level
	terms := []spc.Term{spc.Number(e, partition.Level)}
	if !hasOneParent {
		terms = append(terms, spc.Number(e.Parent, partition.Level).InheritedBy(e))
	}
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    "the parents of " + e.Name,
		Rows:       int64(2*rows.Len() + parents.Len()),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			if err != nil || hasOneParent {
				return err
			}
			children, err := childrenByParent(&cells.Dimensions[1], cellOf, parents.Len())
			if err != nil {
				return err
			}
			return r.useLinks(e, parents.Lo, children)
		},
	}
}

// useLinks takes the number of children of consecutive parents. It keeps those of records, and checks those of areas.
func (r *Records) useLinks(e *schema.Entity, firstParent int, children []uint32) error {
	if e.Parent.IsRecord() {
		first := r.localRow(e.Parent, firstParent)
		copy(r.nestings[e].byParent[first+1:], children)
		return nil
	}
	for i, count := range children {
		area := catalog.Area{Level: e.Parent, Row: firstParent + i}
		if err := r.checkCount(area, e, int(count)); err != nil {
			return err
		}
	}
	return nil
}

func childrenByParent(parentIDs *column.Values, cellOf []uint32, parents int) ([]uint32, error) {
	children := make([]uint32, parents)
	previous := int64(1)
	for record, cell := range cellOf {
		parent := parentIDs.Ints[cell]
		if parentIDs.State(int(cell)) != column.Valid || parent < previous || parent > int64(parents) {
			return nil, fault.New(fault.Identity,
				"record %d has a parent that is absent, unknown or out of order", record+1)
		}
		children[parent-1]++
		previous = parent
	}
	return children, nil
}

func (r *Records) checkCount(area catalog.Area, e *schema.Entity, linked int) error {
	if counted := r.catalog.Under(area, e).Len(); linked != counted {
		return fault.New(fault.Identity, "parent links put %d records of %s in %s, where the engine's own count is %d",
			linked, e.Name, r.catalog.Select(area), counted)
	}
	return nil
}

// finishLinks checks that the chain of parents puts every record in the area where it was counted.
func (r *Records) finishLinks(e *schema.Entity) error {
	n := r.nestings[e]
	if n == nil || n.byParent == nil {
		return nil
	}
	catalog.Accumulate(n.byParent)
	parents := r.nestings[e.Parent].byScope
	for row := range len(parents) - 1 {
		linkedEnd := n.byParent[parents[row+1]]
		if linkedEnd != n.byScope[row+1] {
			return r.checkCount(catalog.Area{Level: e.Scope(), Row: row}, e, int(linkedEnd-n.byScope[row]))
		}
	}
	return nil
}

// Rows implements engine.Tree.
func (r *Records) Rows(e *schema.Entity) int {
	if n := r.nestings[e]; n != nil {
		return int(n.byScope[len(n.byScope)-1])
	}
	return r.catalog.Rows(e)
}

// Offsets implements engine.Tree.
func (r *Records) Offsets(e *schema.Entity, parents column.Span, buffer []uint32) ([]uint32, error) {
	n := r.nestings[e]
	switch {
	case n != nil && n.byParent != nil:
		return n.byParent[parents.Lo : parents.Hi+1], nil
	case n != nil && !e.Parent.IsRecord():
		return n.byScope[parents.Lo : parents.Hi+1], nil
	}
	return r.catalog.Offsets(e, parents, buffer)
}

// LocalCodes implements engine.Tree.
func (r *Records) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	return r.catalog.LocalCodes(area, rows, into)
}
