package dataset

import (
	"slices"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/parquetio"
)

// StoredTable is an entity's files. Its rows are numbered across them.
type StoredTable struct {
	*layout.Layout
	Files []*File
	Rows  int

	index lazy[map[string]int]
}

// Read reads a column for any rows of the table.
func (t *StoredTable) Read(
	decoder *parquetio.Decoder, rows column.Span, col int, states bool, into *column.Vector,
) error {
	starts := make([]int, 0, len(t.Files)+1)
	for _, file := range t.Files {
		starts = append(starts, file.Start)
	}
	starts = append(starts, t.Rows)
	readPiece := func(file int, rows column.Span, into *column.Vector) error {
		return t.Files[file].Read(decoder, rows, col, states, into)
	}
	return readAcross(starts, rows, t.Columns[col].Type(), into, readPiece)
}

// AreaRows maps each code of an area table to its row.
func (t *StoredTable) AreaRows() (map[string]int, error) {
	return t.index.get(func() (map[string]int, error) {
		index := make(map[string]int, min(t.Rows, 1<<20))
		for _, file := range t.Files {
			note := func(code []byte, rows column.Span) { index[string(code)] = file.Start + rows.Lo }
			if err := file.eachRun(t.KeyColumn(), nil, note); err != nil {
				return nil, err
			}
		}
		return index, nil
	})
}

// FindAreas is AreaRows for just these sorted codes, which is quicker.
func (t *StoredTable) FindAreas(codes []string) (map[string]int, error) {
	found := map[string]int{}
	for _, file := range t.Files {
		note := func(code []byte, rows column.Span) { found[string(code)] = file.Start + rows.Lo }
		if err := file.eachRunIn(t.Entity, codes, note); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// RowsIn returns the file's rows that lie in areas with these sorted codes.
func (f *File) RowsIn(level *schema.Entity, codes []string) (spans []column.Span, err error) {
	err = f.eachRunIn(level, codes, func(_ []byte, rows column.Span) { spans = append(spans, rows) })
	return spans, err
}

// eachRunIn reads only the row groups that may hold one of the codes.
func (f *File) eachRunIn(level *schema.Entity, codes []string, visit runVisitor) error {
	bounds := f.Bounds[level.Name]
	near := parquetio.Between(codes, bounds[0], bounds[1])
	if len(near) == 0 {
		return nil
	}
	col := f.Find(layout.Code, level)
	mayHoldOne := func(footer *parquetio.File, group int) bool { return footer.MayHold(group, col, near) }
	return f.eachRun(col, mayHoldOne, func(code []byte, rows column.Span) {
		if _, wanted := slices.BinarySearch(near, string(code)); wanted {
			visit(code, rows)
		}
	})
}
