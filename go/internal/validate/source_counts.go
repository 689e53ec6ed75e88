package validate

import (
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/store/dataset"
)

// tableCounts is a whole table's sums, which add up over any division into files.
type tableCounts struct {
	links               digest.Sum
	frequencies, orders map[string]digest.Sum
	// An engine may count neither.
	hasLinks, hasOrder bool
}

func newTableCounts() *tableCounts {
	return &tableCounts{frequencies: map[string]digest.Sum{}, orders: map[string]digest.Sum{}}
}

// addVariable takes in the sums of some rows, whose first has the place start in the table.
func (t *tableCounts) addVariable(name string, start int, frequencies, order digest.Sum) {
	t.frequencies[name] += frequencies
	t.orders[name] += order + digest.Sum(start)*frequencies
}

// addRecount takes in what the source counted.
func (t *tableCounts) addRecount(record *dataset.FileRecord, start int) {
	if record.Links != nil {
		t.hasLinks = true
		t.links += *record.Links
	}
	for name, variable := range record.Variables {
		var order digest.Sum
		if variable.Order != nil {
			t.hasOrder = true
			order = *variable.Order
		}
		t.addVariable(name, start, variable.Frequencies.Sum, order)
	}
}

// checkSourceCounts sets a table against the source's second reading, made afresh.
// The comparison of records cannot stand in for it, as that decodes the source as the extraction did.
func (r *run) checkSourceCounts(t *dataset.StoredTable, inFiles scans, source *tableCounts) {
	r.ran(checkSourceCounts)
	name := t.Entity.Name
	ours := newTableCounts()
	for _, file := range t.Files {
		found := inFiles[file]
		if found.incomplete {
			r.fail(checkSourceCounts, "%s was not compared: %s cannot be read", name, file.Path)
			return
		}
		ours.links += found.links
		for variable, counter := range found.content.counters {
			ours.addVariable(variable, file.Start, counter.Frequencies().Sum, found.content.orders[variable])
		}
	}
	if source.hasLinks && ours.links != source.links {
		r.fail(checkSourceCounts, wrongLinks, name, t.Entity.Parent.Name)
	}
	for variable, frequencies := range source.frequencies {
		if ours.frequencies[variable] != frequencies {
			r.fail(checkSourceCounts, "%s.%s: its frequencies differ from the source's", name, variable)
		} else if source.hasOrder && ours.orders[variable] != source.orders[variable] {
			r.fail(checkSourceCounts, "%s.%s: %s", name, variable, wrongOrder)
		}
	}
}
