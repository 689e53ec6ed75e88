package stage

import (
	"context"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// nesting numbers one record entity's rows from 0 within the request.
type nesting struct {
	// byScope is the first row in each area of the scope, from the engine's independent counts.
	byScope []uint32
	// byParent is the first row under each parent, where that is a record too. The link tables fill it.
	byParent []uint32
}

func (r *Records) newNesting(ctx context.Context, e *schema.Entity) (*nesting, error) {
	if err := r.catalog.Count(ctx, r.request.Areas, e); err != nil {
		return nil, err
	}
	scope := e.Scope()
	areas, err := engine.RowsOf(r.catalog, r.request.Areas, scope)
	if err != nil {
		return nil, err
	}
	n := &nesting{byScope: make([]uint32, r.catalog.Rows(scope)+1)}
	for _, area := range catalog.Each(scope, areas...) {
		n.byScope[area.Row+1] = uint32(r.catalog.Records(area, e))
	}
	catalog.Accumulate(n.byScope)
	if e.Parent.IsRecord() && !r.request.CountOnly {
		n.byParent = make([]uint32, r.Rows(e.Parent)+1)
	}
	return n, nil
}

// rowsIn returns the rows of a record entity within a requested area.
func (r *Records) rowsIn(area catalog.Area, e *schema.Entity) column.Span {
	scopes := r.catalog.Under(area, e.Scope())
	firsts := r.nestings[e].byScope
	return column.Span{Lo: int(firsts[scopes.Lo]), Hi: int(firsts[scopes.Hi])}
}

func (r *Records) checkCount(area catalog.Area, e *schema.Entity, linked int) error {
	if counted := r.rowsIn(area, e).Len(); linked != counted {
		return fault.New(fault.Identity, "parent links put %d records of %s in %s, where the engine's own count is %d",
			linked, e.Name, r.catalog.Select(area), counted)
	}
	return nil
}

// finishLinks checks that the chain of parents puts every record in the area where it was counted.
func (r *Records) finishLinks() error {
	for _, table := range r.request.Tables {
		if n := r.nestings[table.Entity]; n != nil && n.byParent != nil {
			if err := r.finishLinksOf(table.Entity, n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Records) finishLinksOf(e *schema.Entity, n *nesting) error {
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
