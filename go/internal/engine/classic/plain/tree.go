package plain

import (
	"context"
	"encoding/binary"
	"os"
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Tree finds how rows nest by reading pointer files from start to end, and adding up each parent's children.
type Tree struct {
	// Pointers has each entity's pointer file, and CodeColumns each area's column of local codes.
	Pointers    map[*schema.Entity]string
	CodeColumns map[*schema.Entity]Column

	mutex  sync.Mutex
	firsts map[descent][]int
	codes  map[*schema.Entity][]string
}

// descent is an entity, and a level at or above it.
type descent struct{ level, entity *schema.Entity }

// Counts returns the rows of e in each of the areas.
func (t *Tree) Counts(ctx context.Context, areas engine.Areas, e *schema.Entity) ([]int64, error) {
	firsts, err := t.firstRows(ctx, areas.Level, e)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, 0, column.Total(areas.Spans))
	for _, span := range areas.Spans {
		for area := span.Lo; area < span.Hi; area++ {
			counts = append(counts, int64(firsts[area+1]-firsts[area]))
		}
	}
	return counts, nil
}

// RowsIn returns the rows of e, which is at or below the areas' level, that lie in them.
func (t *Tree) RowsIn(ctx context.Context, areas engine.Areas, e *schema.Entity) ([]column.Span, error) {
	firsts, err := t.firstRows(ctx, areas.Level, e)
	if err != nil {
		return nil, err
	}
	var rows []column.Span
	for _, span := range areas.Spans {
		rows = append(rows, column.Span{Lo: firsts[span.Lo], Hi: firsts[span.Hi]})
	}
	return rows, nil
}

// CountChildren reports how many of e's rows within the areas each parent has.
func (t *Tree) CountChildren(
	ctx context.Context, areas engine.Areas, e *schema.Entity, add func(engine.Families),
) error {
	scope := e.Parent.Scope()
	codes, err := t.fullCodes(ctx, scope)
	if err != nil {
		return err
	}
	if e.Parent.IsRecord() {
		return t.countUnderRecords(ctx, areas, e, codes, add)
	}
	wanted, err := t.RowsIn(ctx, areas, e)
	if err != nil {
		return err
	}
	firsts, err := t.firstRows(ctx, scope, e)
	if err != nil {
		return err
	}
	parent := 0
	for _, rows := range wanted {
		for row := rows.Lo; row < rows.Hi; {
			for firsts[parent+1] <= row {
				parent++
			}
			end := min(rows.Hi, firsts[parent+1])
			add(engine.Families{Scope: codes[parent], Children: []uint32{uint32(end - row)}})
			row = end
		}
	}
	return nil
}

func (t *Tree) countUnderRecords(
	ctx context.Context, areas engine.Areas, e *schema.Entity, codes []string, add func(engine.Families),
) error {
	scopes, err := t.RowsIn(ctx, areas, e.Scope())
	if err != nil {
		return err
	}
	firstParents, err := t.firstRows(ctx, e.Scope(), e.Parent)
	if err != nil {
		return err
	}
	for _, span := range scopes {
		bounds := firstParents[span.Lo : span.Hi+1]
		err := t.eachRun(ctx, e, bounds, func(run, firstParent int, children []uint32) {
			scope := span.Lo + run
			firstSeq := firstParent - firstParents[scope] + 1
			add(engine.Families{Scope: codes[scope], FirstSeq: firstSeq, Children: children})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachRun reads e's pointers in order, for the parents from the first of bounds to the last.
// It passes on the children of consecutive parents that lie between the bounds run and run+1.
func (t *Tree) eachRun(
	ctx context.Context, e *schema.Entity, bounds []int, visit func(run, firstParent int, children []uint32),
) error {
	const window = 1 << 14
	file, err := os.Open(t.Pointers[e])
	if err != nil {
		return fault.Wrap(fault.DatabaseOpen, err, "cannot count %s", e.Name)
	}
	defer file.Close()
	end := bounds[len(bounds)-1]
	data := make([]byte, 4*(min(window, end-bounds[0])+1))
	children := make([]uint32, len(data)/4)
	run := 0
	for first := bounds[0]; first < end && ctx.Err() == nil; first += window {
		parents := min(window, end-first)
		if _, err := file.ReadAt(data[:4*(parents+1)], 4*int64(first)); err != nil {
			return fault.Wrap(fault.DatabaseOpen, err, "cannot count %s", e.Name)
		}
		for i := range parents {
			firstChild := binary.LittleEndian.Uint32(data[4*i:])
			nextParentsFirst := binary.LittleEndian.Uint32(data[4*i+4:])
			children[i] = nextParentsFirst - firstChild
		}
		for parent := first; parent < first+parents; {
			for bounds[run+1] <= parent {
				run++
			}
			next := min(bounds[run+1], first+parents)
			visit(run, parent, children[parent-first:next-first])
			parent = next
		}
	}
	return ctx.Err()
}

// firstRows returns the first row of e under each row of level, and after them the number of rows of e.
func (t *Tree) firstRows(ctx context.Context, level, e *schema.Entity) ([]int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.findFirstRows(ctx, level, e)
}

func (t *Tree) findFirstRows(ctx context.Context, level, e *schema.Entity) (firsts []int, err error) {
	key := descent{level: level, entity: e}
	if known, ok := t.firsts[key]; ok {
		return known, nil
	}
	switch {
	case e == level:
		firsts, err = t.numberRows(ctx, e)
	case level == e.Parent.Scope():
		firsts, err = t.sumChildren(ctx, level, e)
	default:
		firsts, err = t.throughScope(ctx, level, e)
	}
	if err != nil {
		return nil, err
	}
	if t.firsts == nil {
		t.firsts = map[descent][]int{}
	}
	t.firsts[key] = firsts
	return firsts, nil
}

// numberRows returns 0, 1, and so on up to the number of rows of e.
func (t *Tree) numberRows(ctx context.Context, e *schema.Entity) ([]int, error) {
	rows := 1
	if !e.IsRoot() {
		firsts, err := t.findFirstRows(ctx, e.Parent, e)
		if err != nil {
			return nil, err
		}
		rows = firsts[len(firsts)-1]
	}
	numbers := make([]int, rows+1)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers, nil
}

// sumChildren makes the one pass over e's whole pointer file.
func (t *Tree) sumChildren(ctx context.Context, scope, e *schema.Entity) ([]int, error) {
	firstParents, err := t.findFirstRows(ctx, scope, e.Parent)
	if err != nil {
		return nil, err
	}
	firsts := make([]int, len(firstParents))
	err = t.eachRun(ctx, e, firstParents, func(area, _ int, children []uint32) {
		rows := 0
		for _, n := range children {
			rows += int(n)
		}
		firsts[area+1] += rows
	})
	for area := 1; area < len(firsts); area++ {
		firsts[area] += firsts[area-1]
	}
	return firsts, err
}

func (t *Tree) throughScope(ctx context.Context, level, e *schema.Entity) ([]int, error) {
	firstScopes, err := t.findFirstRows(ctx, level, e.Parent.Scope())
	if err != nil {
		return nil, err
	}
	underScopes, err := t.findFirstRows(ctx, e.Parent.Scope(), e)
	if err != nil {
		return nil, err
	}
	firsts := make([]int, len(firstScopes))
	for i, scope := range firstScopes {
		firsts[i] = underScopes[scope]
	}
	return firsts, nil
}
