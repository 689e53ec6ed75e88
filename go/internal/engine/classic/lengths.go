package classic

import (
	"bytes"
	"fmt"

	"rxdb/go/internal/model/schema"
)

// checkLengths sets the files' lengths against the rows that the pointer files give. The format has no
// checksums, so this is the one sign of a pointer or column file that is damaged or from another release.
func (db *database) checkLengths() {
	for _, e := range db.schema.Entities {
		if e.Rows != nil {
			db.checkEntityLengths(e)
		}
	}
}

func (db *database) checkEntityLengths(e *schema.Entity) {
	var agreeing int
	var mismatches []string
	for _, v := range e.Variables {
		c := db.columns[e][v.Name]
		if c.file.problem != "" {
			continue
		}
		c.file.problem = c.lengthProblem(db.Rows(e))
		if c.file.problem == "" {
			agreeing++
		} else {
			mismatches = append(mismatches, c.file.problem)
		}
	}
	for _, child := range e.Children {
		pointers := db.pointers[child]
		switch {
		case pointers.Path == "":
		case pointers.Size == pointerBytes(*e.Rows):
			agreeing++
		default:
			mismatches = append(mismatches, pointers.problem)
		}
	}
	// A single file's word does not outweigh the pointer file's, unless that says there are no rows at all.
	outvoted := len(mismatches) > agreeing && (len(mismatches) > 1 || db.Rows(e) == 0)
	if outvoted && !e.IsRoot() {
		const problem = "pointer file %s gives it %d rows, which most of its other files contradict: %s"
		db.pointers[e].problem = fmt.Sprintf(problem, db.pointers[e].Name, db.Rows(e), mismatches[0])
	}
}

// lengthProblem says why a file cannot be a column of this many rows, or "".
func (c *storedColumn) lengthProblem(rows int) string {
	needed := c.bytesFor(rows, c.bits)
	mismatch := fmt.Sprintf("file %s has %d bytes, but its %d rows need %d", c.file.Name, c.file.Size, rows, needed)
	if c.file.Size < needed {
		return mismatch
	}
	// A packed file's last word is filled with whatever was in memory.
	if c.packed() {
		needed = (needed + 3) / 4 * 4
	}
	if wider := c.widerFit(rows); wider > 0 {
		return fmt.Sprintf("%s: it fits %d bits a value, not the declared %d", mismatch, wider, c.bits)
	}
	if !c.file.blankFrom(needed) {
		return mismatch + ", and the rest is not padding"
	}
	return ""
}

// widerFit is a greater width that would explain the file's length, or 0.
func (c *storedColumn) widerFit(rows int) int {
	const enoughRows = 100 // with fewer, padding could look like a greater width
	if rows < enoughRows {
		return 0
	}
	wider := int(8 * c.file.Size / int64(rows))
	fits := func(bits int) bool {
		return c.bytesFor(rows, bits) <= c.file.Size && c.file.Size <= c.bytesFor(rows+1, bits)+3
	}
	storable := c.packed() || wider%8 == 0
	if fits(c.bits) || !fits(wider) || !storable {
		return 0
	}
	return wider
}

// blankFrom reports whether a file holds only zeros, spaces or DOS's end-of-file mark from an offset on.
func (f *dataFile) blankFrom(offset int64) bool {
	const window = 64 << 10
	var surplus []byte
	for ; offset < f.Size; offset += window {
		var err error
		surplus, err = f.read(surplus, int(offset), int(min(window, f.Size-offset)), 0)
		if err != nil || len(bytes.TrimLeft(surplus, "\x00 \x1a")) > 0 {
			return false
		}
	}
	return true
}
