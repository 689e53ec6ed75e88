package totals

import (
	"context"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

// publishedTable is a sheet whose columns are understood.
type publishedTable struct {
	*sheet
	*header
	otherSheets  []string
	body         []row
	codes        *codeColumn   // of the areas to compare
	upperCodes   []*codeColumn // of higher levels, parents first
	level        *level
	upperLevels  []*level // between the root and level, nearest first
	countColumns []int
}

func newTable(ctx context.Context, c *census, v *vocabulary, s *sheet) (*publishedTable, error) {
	h := v.findHeader(s.rows)
	if h == nil {
		return nil, v.explainNoHeader(s.rows[:min(len(s.rows), headerDepth)])
	}
	t := &publishedTable{sheet: s, header: h, body: s.rows[h.end:], otherSheets: []string{}}
	if len(t.body) == 0 {
		return nil, notATable("there are no rows under the header %s", h)
	}
	columns, err := t.findCodes(ctx, c, v.areas)
	if err != nil {
		return nil, err
	}
	t.codes = columns[len(columns)-1]
	t.upperCodes = columns[:len(columns)-1]
	t.level = t.codes.level
	for area := t.level.entity.Parent; !area.IsRoot(); area = area.Parent {
		l, err := c.level(ctx, area)
		if err != nil {
			return nil, err
		}
		t.upperLevels = append(t.upperLevels, l)
	}
	return t, t.findCounts()
}

// findCounts takes one column for each subject.
func (t *publishedTable) findCounts() error {
	for i, h := range t.headings {
		if !h.isCount() || slices.ContainsFunc(t.headings, h.isPartOf) {
			continue
		}
		sameSubject := func(column int) bool { return t.headings[column].subject == h.subject }
		earlier := slices.IndexFunc(t.countColumns, sameSubject)
		if earlier >= 0 && h.where != "" {
			return fault.New(fault.Usage, "both %q and %q stand for %s; "+
				"in `control_columns`, give each heading in full, with a condition of its own",
				t.headings[t.countColumns[earlier]].text, h.text, h.subject)
		}
		if earlier >= 0 {
			return t.twoColumns(t.countColumns[earlier], i, "counts", h.entity)
		}
		if !t.level.entity.Contains(h.entity) {
			return fault.New(fault.Usage, "%q counts %s, which does not lie within %s",
				h.text, h.entity.Name, t.level.entity.Name)
		}
		t.countColumns = append(t.countColumns, i)
	}
	return nil
}

// isPartOf reports whether the other column counts all of what this one counts some of.
func (h heading) isPartOf(other heading) bool {
	if h.subject != other.subject {
		return false
	}
	besideItsTotal := other.isAll() && !h.isAll() && h.tiers[0] == other.tiers[0] && !h.isUniverse()
	if h.where != "" {
		return besideItsTotal // the words of a part are to be expected in both
	}
	return !other.isPart() && (h.isPart() || besideItsTotal)
}

// isUniverse recognises "en viviendas particulares", which may be all that the database holds.
func (h heading) isUniverse() bool {
	return hasAny(words(h.text), []string{"particular", "particulares", "private", "ocupadas", "occupied"})
}

func (t *publishedTable) twoColumns(first, second int, what string, e *schema.Entity) error {
	text := t.headings[first].text
	return fault.New(fault.Usage, "both %q and %q may be %s of %s; %s",
		text, t.headings[second].text, what, e.Name, mappingAdvice(text, e))
}

// columnsUsed maps headings to subjects, and lists the other headings.
func (t *publishedTable) columnsUsed() (used map[string]string, ignored []string) {
	subjects := map[int]string{}
	for column := t.codes; column != nil; column = column.parent {
		subjects[column.index] = column.level.entity.Name
	}
	for _, column := range t.countColumns {
		subjects[column] = t.headings[column].subject.String()
	}
	used = map[string]string{}
	ignored = []string{}
	for i, h := range t.headings {
		switch {
		case subjects[i] != "":
			used[h.text] = subjects[i]
		case h.text != "":
			ignored = append(ignored, h.text)
		}
	}
	return used, ignored
}
