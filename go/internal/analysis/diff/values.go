package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/recordkey"
)

// heldValues bounds the values of A that wait in memory for B's, where the sides have their areas in another order.
const heldValues = 32 << 20

// compareValues counts the changed values in the areas that have as many rows on both sides, and another sum.
func (c *comparison) compareValues(ctx context.Context, whole table, tallies [2]*tally) error {
	t := table{entities: whole.entities}
	for i, f := range whole.fields {
		if tallies[0].fieldSums[i] != tallies[1].fieldSums[i] {
			t.fields = append(t.fields, f)
		}
	}
	var suspects []areaTally
	var matched, suspectRows int64
	for _, area := range tallies[0].areas {
		other := tallies[1].area(area.code)
		if area.rows != other.rows {
			continue
		}
		matched += area.rows
		if area.sum != other.sum {
			suspects = append(suspects, area)
			suspectRows += area.rows
		}
	}
	for _, f := range whole.fields {
		if !f.isLink() {
			c.report.Compared += matched
		}
	}
	found := make([]Values, len(t.fields))
	advance := c.meter("comparing "+t.entities[0].Name, suspectRows)
	for _, codes := range passes(suspects, tallies[1].places, heldValues/int64(max(1, len(t.fields)))) {
		err := c.align(ctx, t, codes, func(code string, a, b stretch) {
			c.countChanges(t, code, a, b, found)
			advance(a.rows.Len())
		})
		if err != nil {
			return err
		}
	}
	for i, f := range t.fields {
		found[i].Compared = matched
		if err := c.reportValues(ctx, t, f, found[i]); err != nil {
			return err
		}
	}
	return nil
}

// passes cuts A's areas into groups, each of which either comes in the same order in B, or has few enough rows to hold.
func passes(areas []areaTally, placesInB map[string]int, heldRows int64) (groups [][]string) {
	var rows int64
	ordered := true
	for i, area := range areas {
		rows += area.rows
		ordered = ordered && i > 0 && placesInB[area.code] > placesInB[areas[i-1].code]
		if i == 0 || !ordered && rows > heldRows {
			groups = append(groups, nil)
			rows = area.rows
			ordered = true
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], area.code)
	}
	return groups
}

// countChanges compares the same rows of one area.
func (c *comparison) countChanges(t table, code string, a, b stretch, found []Values) {
	for i, f := range t.fields {
		if f.isLink() && c.parentsShifted(t, code) {
			continue
		}
		changed, first := differences(a.columns[i], b.columns[i], a.rows, b.rows.Lo)
		if changed == 0 {
			continue
		}
		if found[i].Changed == 0 {
			found[i].ByArea = map[string]int64{}
		}
		if found[i].Changed == 0 && c.Examples {
			key := keyOf(t, code, a.firstSeq+int64(first))
			inA := a.columns[i].describe(a.rows.Lo + first)
			inB := b.columns[i].describe(b.rows.Lo + first)
			found[i].Example = fmt.Sprintf("%s with %s against %s", key, inA, inB)
		}
		found[i].Changed += changed
		found[i].ByArea[code] += changed
	}
}

// parentsShifted reports whether an area has another number of the table's parents, which renumbers them.
func (c *comparison) parentsShifted(t table, code string) bool {
	parents := c.tallies[t.entities[0].Parent]
	return parents[0].area(code).rows != parents[1].area(code).rows
}

// differences counts the rows of a that differ from those of b from startInB on, and says how far in the first is.
func differences(a, b hashed, rows column.Span, startInB int) (changed int64, first int) {
	for i := rows.Len() - 1; i >= 0; i-- {
		if a.hashes[a.Entry(rows.Lo+i)] != b.hashes[b.Entry(startInB+i)] {
			changed++
			first = i
		}
	}
	return changed, first
}

func keyOf(t table, code string, seq int64) string {
	switch e := t.entities[0]; {
	case e.IsRoot():
		return e.Name
	case e.Area:
		return code
	}
	return recordkey.Format(code, seq)
}

func (c *comparison) reportValues(ctx context.Context, t table, f field, found Values) (err error) {
	if found.Changed == 0 {
		return nil
	}
	found.Table = t.entities[0].Name
	found.Level = tableName(t.entities[0].Scope())
	if f.isLink() {
		found.Parent = f[0].Entity.Name
	} else {
		found.Variable = f[0].Variable.Name
	}
	add := func(a, b int64) int64 { return a + b }
	found.Summary, err = summarise(ctx, c, t.scope(), slices.Collect(maps.Keys(found.ByArea)), found.ByArea, add)
	c.report.Values = append(c.report.Values, found)
	return err
}
