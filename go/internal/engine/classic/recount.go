package classic

import (
	"context"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic/plain"
	"rxdb/go/internal/model/schema"
)

// The counts that validation compares with come from package plain, which reads the files in its own way.

// newPlainReader tells the plain reader where the files are.
func (db *database) newPlainReader() {
	db.plainTree = &plain.Tree{
		Pointers:    map[*schema.Entity]string{},
		CodeColumns: map[*schema.Entity]plain.Column{},
	}
	for _, e := range db.schema.Entities {
		for _, c := range db.columns[e] {
			c.plain = plain.Column{Path: c.file.Path, Storage: string(c.storage), Bits: c.bits, Text: db.text}
		}
		db.plainTree.Pointers[e] = db.pointers[e].Path
		if e.Area {
			db.plainTree.CodeColumns[e] = db.codeColumn(e).plain
		}
	}
}

// Counts implements engine.Database.
func (db *database) Counts(ctx context.Context, areas engine.Areas, e *schema.Entity) ([]int64, error) {
	if err := db.mustRead(e); err != nil {
		return nil, err
	}
	return db.plainTree.Counts(ctx, areas, e)
}

// Count implements engine.Records.
func (r *records) Count(ctx context.Context, v *schema.Variable, add func(engine.Tally)) error {
	rows, err := r.plainTree.RowsIn(ctx, r.areas, v.Entity)
	if err != nil {
		return err
	}
	return r.columns[v.Entity][v.Name].plain.Count(ctx, v, rows, add)
}

// CountChildren implements engine.Records.
func (r *records) CountChildren(ctx context.Context, e *schema.Entity, add func(engine.Families)) error {
	return r.plainTree.CountChildren(ctx, r.areas, e, add)
}
