package stage

import (
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// linkTask reads each record's parent: the number of a record, or the code of an area.
func (a *attempt) linkTask(e *schema.Entity) runner.Task {
	rows := a.rowsIn(a.area, e)
	terms := []spc.Term{spc.Number(e, a.area.Level)}
	use := a.linkToRecords
	if e.Parent.IsRecord() {
		terms = append(terms, spc.Number(e.Parent, a.area.Level).InheritedBy(e))
	} else {
		terms = append(terms, a.catalog.KeyOf(a.style, e, e.Parent, a.area).Terms...)
		use = a.linkToAreas
	}
	return runner.Task{
		Tabulation: spc.Freq(terms...),
		Subject:    "the parents of " + e.Name,
		Rows:       withMargins(rows.Len(), len(terms)-1) + int64(a.catalog.Records(a.area, e.Parent)),
		Use: func(cells *freq.Cells) error {
			cellOf, err := cells.ByID(rows.Len())
			if err != nil {
				return err
			}
			return use(e, cells, cellOf)
		},
	}
}

// linkToRecords keeps the number of children of each parent.
func (a *attempt) linkToRecords(e *schema.Entity, cells *freq.Cells, cellOf []uint32) error {
	parents := a.rowsIn(a.area, e.Parent)
	parentIDs := &cells.Dimensions[1]
	children := make([]uint32, parents.Len())
	previous := int64(1)
	for record, cell := range cellOf {
		parent := parentIDs.Ints[cell]
		if parentIDs.State(int(cell)) != column.Valid || parent < previous || parent > int64(parents.Len()) {
			return fault.New(fault.Identity, "record %d has a parent that is absent, unknown or out of order", record+1)
		}
		children[parent-1]++
		previous = parent
	}
	copy(a.nestings[e].byParent[parents.Lo+1:], a.inRowOrder(e.Parent, children))
	return nil
}

// linkToAreas checks that the records of each area come in one run, as long as its count, and notes their order.
func (a *attempt) linkToAreas(e *schema.Entity, cells *freq.Cells, cellOf []uint32) error {
	areas := a.catalog.Under(a.area, e.Parent)
	key := a.catalog.KeyOf(a.style, e, e.Parent, a.area)
	var order []int
	linked := make([]int, areas.Len())
	for record, cell := range cellOf {
		i, err := key.RowAmong(areas, cells, 1, int(cell))
		if err != nil {
			return err
		}
		if linked[i] == 0 {
			order = append(order, areas.Lo+i)
		}
		if order[len(order)-1] != areas.Lo+i {
			return fault.New(fault.Identity, "record %d is apart from the others of its %s", record+1, e.Parent.Name)
		}
		linked[i]++
	}
	for i, area := range catalog.Each(e.Parent, areas) {
		if err := a.checkCount(area, e, linked[i]); err != nil {
			return err
		}
	}
	if slices.IsSorted(order) {
		return nil
	}
	if !a.needsOrder(e) {
		return fault.New(fault.Identity, "the records do not come in the order in which the engine listed their areas")
	}
	a.guard.Lock()
	defer a.guard.Unlock()
	a.orders[e] = order
	return nil
}

// needsOrder reports whether the links of e must come first, to show in what order the engine has the areas.
func (a *attempt) needsOrder(e *schema.Entity) bool {
	return e.IsRecord() && !e.Parent.IsRecord() && !a.catalog.InSourceOrder(a.area.Level, e.Parent)
}

// inRowOrder takes one item for each record of e, in the order of their IDs, and puts them in the order of the rows.
func (a *attempt) inRowOrder(e *schema.Entity, byID []uint32) []uint32 {
	top := e
	for top.Parent.IsRecord() {
		top = top.Parent
	}
	a.guard.Lock()
	order := a.orders[top]
	a.guard.Unlock()
	if order == nil {
		return byID
	}
	first := a.rowsIn(a.area, e).Lo
	byRow := make([]uint32, len(byID))
	for _, row := range order {
		rows := a.rowsIn(catalog.Area{Level: top.Parent, Row: row}, e)
		byID = byID[copy(byRow[rows.Lo-first:rows.Hi-first], byID):]
	}
	return byRow
}
