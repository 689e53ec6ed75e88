package validate

import (
	"context"
	"slices"

	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/dataset"
)

const (
	wrongLinks = "%s: some rows are under another %s than the source's pointers give"
	wrongOrder = "its values are not in the rows that the source has them in"
)

// checkFile reads a file to a depth, and sets it against what the source said when it was written.
// record is nil where the part has no usable checkpoint.
func (r *run) checkFile(
	ctx context.Context, file *dataset.File, record *dataset.FileRecord, depth Level,
) (*scanned, error) {
	checks := checksOfRecord(record, depth)
	withOrder := r.source != nil || slices.Contains(checks, checkValueOrder)
	found, err := r.scan(ctx, file, reading{depth: depth, withOrder: withOrder})
	if err != nil {
		return nil, err
	}
	r.ran(checks...)
	if found.incomplete {
		for _, c := range checks {
			r.fail(c, "%s was not checked in full: it cannot be read", file.Path)
		}
		return found, nil
	}
	if slices.Contains(checks, checkLinks) && found.links != *record.Links {
		r.fail(checkLinks, wrongLinks, file.Path, file.Layout.Entity.Parent.Name)
	}
	if found.content == nil {
		return found, nil
	}
	r.compare(checkFrequencies, checkFingerprint, file, record, found.content)
	if slices.Contains(checks, checkValueOrder) {
		r.compareOrder(file, record, found.content)
	}
	if r.source == nil {
		found.content = nil // nothing more needs it, and a nation has many
	}
	return found, nil
}

// checksOfRecord lists the checks up to a level that compare a file with its record.
// Only some engines count links and order.
func checksOfRecord(record *dataset.FileRecord, level Level) []check {
	checks := []check{checkFrequencies, checkFingerprint}
	if record != nil && record.Links != nil {
		checks = append(checks, checkLinks)
	}
	if record != nil && hasOrder(record) {
		checks = append(checks, checkValueOrder)
	}
	return slices.DeleteFunc(checks, func(c check) bool { return c.level > level })
}

func hasOrder(record *dataset.FileRecord) bool {
	for _, variable := range record.Variables {
		if variable.Order != nil {
			return true
		}
	}
	return false
}

// compare sets the values that were read from a file against its record.
func (r *run) compare(
	frequencies, fingerprint check, file *dataset.File, record *dataset.FileRecord, found *content,
) {
	r.ran(frequencies, fingerprint)
	if record == nil {
		r.fail(frequencies, "%s was not compared: its checkpoint is unusable", file.Path)
		r.fail(fingerprint, "%s was not compared: its checkpoint is unusable", file.Path)
		return
	}
	for _, c := range file.Columns {
		if c.Role != layout.Variable {
			continue
		}
		stored, recorded := record.Variables[c.Name]
		difference := stored.Frequencies.Differs(found.counter(c.Name).Frequencies())
		if difference != "" || !recorded {
			r.fail(frequencies, "%s, variable %s: %s", file.Path, c.Name, difference)
		}
	}
	if found.Rows != record.Rows {
		r.fail(fingerprint, "%s has %d rows, and %d were written", file.Path, found.Rows, record.Rows)
	} else if columns := found.Differences(record.Digest()); len(columns) > 0 {
		r.fail(fingerprint, "%s: some rows are not as they were extracted, in the columns %v", file.Path, columns)
	}
}

func (r *run) compareOrder(file *dataset.File, record *dataset.FileRecord, found *content) {
	for name, variable := range record.Variables {
		if variable.Order != nil && *variable.Order != found.orders[name] {
			r.fail(checkValueOrder, "%s, variable %s: %s", file.Path, name, wrongOrder)
		}
	}
}
