package classic

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// These put faults into the fast reader alone, as a bug in it would.

// MisreadColumn makes it take a variable's bytes from another file.
// The file brings its own time of writing, or it could pass for a source that changed.
func MisreadColumn(db engine.Database, v *schema.Variable, path string) (err error) {
	file := &db.(*database).columns[v.Entity][v.Name].file
	file.File, err = engine.Stat(path, file.Name)
	return err
}

// MisreadPointers lets change edit the offsets that it has for an entity with a short pointer file.
func MisreadPointers(db engine.Database, e *schema.Entity, change func(offsets []uint32)) {
	change(db.(*database).pointers[e].whole)
}

// MisreadCodes lets change edit what it takes each code of a narrow packed variable to mean.
func MisreadCodes(db engine.Database, v *schema.Variable, change func(meanings *column.Values)) {
	change(db.(*database).columns[v.Entity][v.Name].allCodes(v))
}
