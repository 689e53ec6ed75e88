// Package enginetest makes random censuses in memory. Each knows every row's parent,
// so tests can answer by brute force what the code under test finds from offsets.
package enginetest

import (
	"fmt"
	"math/rand/v2"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Census is an engine.Records as far as its Tree and Read go. It has these entities:
//
//	ROOT ─ PROV ─ DEPT ─ HOME ─ PERSON
//	  │      │             └ DEATH, which few homes have
//	  │      └ CLINIC, in long runs
//	  ├ ZONE
//	  └ NOTE
//
// PROV, DEPT and ZONE are areas. Each entity has one variable, whose value is the row's number.
type Census struct {
	engine.Records // nil
	Schema         *schema.Schema
	Random         *rand.Rand

	parentOf map[*schema.Entity][]int
	offsets  map[*schema.Entity][]uint32
}

// New makes a census with up to so many departments in a province and homes in a department.
// A quarter of all parents below the root have no children.
func New(seed uint64, departments, homes int) *Census {
	c := &Census{
		Random:   rand.New(rand.NewPCG(seed, seed)),
		parentOf: map[*schema.Entity][]int{},
		offsets:  map[*schema.Entity][]uint32{},
	}
	root := &schema.Entity{Name: "ROOT"}
	c.parentOf[root] = []int{0}
	c.Schema = &schema.Schema{Entities: []*schema.Entity{root}}
	province := c.add(root, "PROV", func() int { return 12 })
	department := c.add(province, "DEPT", c.upTo(departments))
	home := c.add(department, "HOME", c.upTo(homes))
	c.add(home, "PERSON", c.upTo(4))
	c.add(home, "DEATH", func() int { return c.Random.IntN(500) / 499 })
	c.add(province, "CLINIC", c.upTo(300))
	zone := c.add(root, "ZONE", func() int { return 5 })
	c.add(root, "NOTE", func() int { return 40 })
	for _, e := range []*schema.Entity{province, department, zone} {
		e.Area = true
	}
	return c
}

func (c *Census) upTo(most int) func() int {
	return func() int {
		if c.Random.IntN(4) == 0 {
			return 0
		}
		return 1 + c.Random.IntN(most)
	}
}

func (c *Census) add(parent *schema.Entity, name string, children func() int) *schema.Entity {
	e := &schema.Entity{Name: name, Parent: parent}
	e.Variables = []*schema.Variable{{Name: "ROW", Entity: e, Kind: schema.Integer, Type: column.Int64}}
	parent.Children = append(parent.Children, e)
	c.Schema.Entities = append(c.Schema.Entities, e)
	c.offsets[e] = []uint32{0}
	for row := range c.Rows(parent) {
		for range children() {
			c.parentOf[e] = append(c.parentOf[e], row)
		}
		c.offsets[e] = append(c.offsets[e], uint32(c.Rows(e)))
	}
	return e
}

// Rows implements engine.Tree.
func (c *Census) Rows(e *schema.Entity) int { return len(c.parentOf[e]) }

// Offsets implements engine.Tree. Without a buffer it lends its own memory, as the engines may.
func (c *Census) Offsets(e *schema.Entity, parents column.Span, buffer []uint32) ([]uint32, error) {
	offsets := c.offsets[e][parents.Lo : parents.Hi+1]
	if buffer == nil {
		return offsets, nil
	}
	return append(buffer[:0], offsets...), nil
}

// LocalCodes implements engine.Tree.
func (c *Census) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	for row := rows.Lo; row < rows.Hi; row++ {
		into.AppendText([]byte(c.localCode(area, row)))
	}
	return nil
}

// Read implements engine.Records.
func (c *Census) Read(v *schema.Variable, rows column.Span, into *column.Vector) error {
	values := into.SetPlain(v.Type)
	for row := rows.Lo; row < rows.Hi; row++ {
		values.Ints = append(values.Ints, int64(row))
	}
	return nil
}

// localCode repeats under every parent, and falls as rows go on.
func (c *Census) localCode(area *schema.Entity, row int) string {
	parent := c.parentOf[area][row]
	olderSiblings := row - int(c.offsets[area][parent])
	return fmt.Sprintf("%04d", 9999-olderSiblings)
}

// Code is an area's full code.
func (c *Census) Code(area *schema.Entity, row int) string {
	if area.IsRoot() {
		return ""
	}
	return c.Code(area.Parent, c.parentOf[area][row]) + c.localCode(area, row)
}

// Ancestor is the row of ancestor that a row of e descends from, or is.
func (c *Census) Ancestor(e *schema.Entity, row int, ancestor *schema.Entity) int {
	for ; e != ancestor; e = e.Parent {
		row = c.parentOf[e][row]
	}
	return row
}

// Members says of each row of e whether it lies in the areas or holds one. A childless row between
// two holders of one span counts as a holder, as engine.Up has it. Other branches have no members.
func (c *Census) Members(areas engine.Areas, e *schema.Entity) []bool {
	members := make([]bool, c.Rows(e))
	switch {
	case areas.Level.Contains(e):
		chosen := Marks(areas.Spans, c.Rows(areas.Level))
		for row := range members {
			members[row] = chosen[c.Ancestor(e, row, areas.Level)]
		}
	case e.Contains(areas.Level):
		for _, span := range areas.Spans {
			last := c.Ancestor(areas.Level, span.Hi-1, e)
			for row := c.Ancestor(areas.Level, span.Lo, e); row <= last; row++ {
				members[row] = true
			}
		}
	}
	return members
}

// Marks says of each of so many rows whether one of the spans holds it.
func Marks(spans []column.Span, rows int) []bool {
	marks := make([]bool, rows)
	for _, span := range spans {
		for row := span.Lo; row < span.Hi; row++ {
			marks[row] = true
		}
	}
	return marks
}

// RandomRuns cuts all the rows of e into runs of 1 to longest.
func (c *Census) RandomRuns(e *schema.Entity, longest int) (runs []column.Span) {
	for lo := 0; lo < c.Rows(e); {
		hi := min(lo+1+c.Random.IntN(longest), c.Rows(e))
		runs = append(runs, column.Span{Lo: lo, Hi: hi})
		lo = hi
	}
	return runs
}

// RandomAreas picks about half of a level's rows, in a few runs that do not touch.
func (c *Census) RandomAreas(level *schema.Entity) engine.Areas {
	areas := engine.Areas{Level: level}
	wanted := c.Random.IntN(2) == 0
	for _, run := range c.RandomRuns(level, 1+c.Rows(level)/3) {
		if wanted {
			areas.Spans = append(areas.Spans, run)
		}
		wanted = !wanted
	}
	return areas
}
