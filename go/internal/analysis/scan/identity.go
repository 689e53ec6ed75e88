package scan

import (
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// IdentityColumns tell the rows of e apart, in its own table or a descendant's. The root's one row needs none.
func IdentityColumns(e *schema.Entity) (columns []layout.Column) {
	if scope := e.Scope(); !scope.IsRoot() {
		columns = append(columns, layout.Column{Role: layout.Code, Entity: scope})
	}
	if e.IsRecord() {
		columns = append(columns, layout.Column{Role: layout.Seq, Entity: e})
	}
	return columns
}

// Identities says to which row of an entity each row of a batch belongs: the two parts of its key.
type Identities struct {
	Scopes []ScopeRun
	// Seqs has each row's number within its scope. It is 1 for an area.
	Seqs   []int64
	vector column.Vector
}

// ScopeRun is the rows of a batch that lie in one area.
type ScopeRun struct {
	Code string
	Rows column.Span
}

// Read takes the identities of e from a batch that was scanned with its IdentityColumns.
func (ids *Identities) Read(batch Batch, e *schema.Entity) error {
	ids.Scopes = []ScopeRun{{Rows: column.Span{Hi: batch.Len()}}}
	ids.Seqs = column.Resize(ids.Seqs, batch.Len())
	if !e.IsRecord() {
		column.Fill(ids.Seqs, 1)
	}
	for _, c := range IdentityColumns(e) {
		if err := batch.Column(c, Nulls, &ids.vector); err != nil {
			return err
		}
		if c.Role == layout.Seq {
			ids.Seqs = ids.vector.Ints(ids.Seqs)
		} else {
			ids.Scopes = scopeRuns(&ids.vector)
		}
	}
	return nil
}

func scopeRuns(codes *column.Vector) (runs []ScopeRun) {
	for row := 0; row < codes.Len(); {
		rows := column.Span{Lo: row, Hi: codes.RunEnd(row)}
		runs = append(runs, ScopeRun{Code: codes.Values.Format(codes.Entry(row)), Rows: rows})
		row = rows.Hi
	}
	return runs
}
