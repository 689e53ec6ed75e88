package dataset

import (
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

const maxFileRows = 1 << 31

// link builds the tables. It takes no path on trust: each must be the one that its place implies.
func (d *Dataset) link() error {
	if d.Manifest.Format != Format || d.Manifest.FormatVersion != FormatVersion {
		return fmt.Errorf("%s is not of a known format", ManifestFile)
	}
	if err := d.linkTables(); err != nil {
		return err
	}
	for _, part := range d.Manifest.Parts {
		if err := d.linkPart(part); err != nil {
			return err
		}
	}
	for i, t := range d.Tables {
		listed := d.Manifest.Tables[i].Rows
		if len(t.Files) == 0 || int64(t.Rows) != listed {
			return fmt.Errorf("%s gives %s %d rows, and its files %d", ManifestFile, t.Entity.Name, listed, t.Rows)
		}
	}
	return nil
}

func (d *Dataset) linkTables() error {
	entities := d.Schema.Entities
	if len(d.Schema.Root().Variables) == 0 {
		entities = entities[1:]
	}
	if len(entities) != len(d.Manifest.Tables) {
		return fmt.Errorf("%s and %s list different tables", ManifestFile, CodebookFile)
	}
	for i, e := range entities {
		entry := d.Manifest.Tables[i]
		tableLayout := layout.NewLayout(e, e.Variables)
		adoptSuffixes(tableLayout.Columns, entry.Columns)
		expected := DescribeTable(tableLayout)
		sameTable := expected.Name == entry.Name && expected.IdentityScope == entry.IdentityScope
		if !sameTable || !slices.Equal(expected.Columns, entry.Columns) {
			return fmt.Errorf("%s and %s disagree on the columns of %s", ManifestFile, CodebookFile, e.Name)
		}
		d.Tables = append(d.Tables, &StoredTable{Layout: tableLayout})
	}
	return nil
}

// adoptSuffixes takes over the underscores that a variable which was not extracted forced on a generated name.
func adoptSuffixes(columns []layout.Column, listed []ColumnEntry) {
	for i := range min(len(columns), len(listed)) {
		sameStem := strings.TrimRight(columns[i].Name, "_") == strings.TrimRight(listed[i].Name, "_")
		if sameStem && columns[i].Role != layout.Variable {
			columns[i].Name = listed[i].Name
		}
	}
}

func (d *Dataset) linkPart(part PartEntry) error {
	if len(part.Files) == 0 {
		return fmt.Errorf("%s lists a part without files", ManifestFile)
	}
	level := d.Schema.Named(part.Level)
	var files []*File
	for i, entry := range part.Files {
		t := d.Table(d.Schema.Named(entry.Entity))
		if t == nil || !canSelect(level, t.Entity) || !t.isNext(entry) {
			return outOfPlace(entry)
		}
		if i == 0 && part.Name != PartName(entry.Entity, len(t.Files)) {
			return outOfPlace(entry)
		}
		file := NewFile(d.Dir, entry, t.Layout, files)
		needsParent := t.Entity.IsRecord() && t.Entity.Parent.IsRecord()
		if needsParent && file.Parent == nil {
			return fmt.Errorf("%s lists %s without its parent's file", ManifestFile, entry.Path)
		}
		file.Start = t.Rows
		t.Files = append(t.Files, file)
		t.Rows += int(entry.Rows)
		files = append(files, file)
	}
	d.Parts = append(d.Parts, files)
	return nil
}

// canSelect reports whether a part may select e's rows by level, which is nil if the codebook lacks it.
func canSelect(level, e *schema.Entity) bool {
	return level != nil && !level.IsRecord() && level.Contains(e)
}

// isNext reports whether an entry can be the table's next file.
func (t *StoredTable) isNext(entry FileEntry) bool {
	plausibleRows := 0 <= entry.Rows && entry.Rows <= maxFileRows
	return plausibleRows && entry.Path == PartPath(entry.Entity, len(t.Files))
}

func outOfPlace(entry FileEntry) error {
	return fmt.Errorf("%s lists the file %q out of place", ManifestFile, entry.Path)
}

// RowInScope is the row of the record with a number, given the rows of its identity scope. It fails if there is none.
func RowInScope(scope column.Span, seq int64) (row int, exists bool) {
	return scope.Lo + int(seq) - 1, 1 <= seq && seq <= int64(scope.Len())
}
