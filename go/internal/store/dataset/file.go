package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"sort"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/store/parquetio"
)

// File is one Parquet file of a table. Its footer is read when first needed.
type File struct {
	FileEntry
	*layout.Layout
	FullPath string
	// Start is the number of its first row within the table.
	Start int
	// Parent is the same part's file of the parent entity, where that is a record entity.
	Parent *File

	integrity integrity
	footer    lazy[*parquetio.File]
	scopes    lazy[map[string]column.Span]
}

// NewFile describes a file. before are the part's files so far.
func NewFile(dir string, entry FileEntry, tableLayout *layout.Layout, before []*File) *File {
	f := &File{FileEntry: entry, Layout: tableLayout, FullPath: filepath.Join(dir, entry.Path)}
	for _, other := range before {
		if e := other.Layout.Entity; e == tableLayout.Entity.Parent && e.IsRecord() {
			f.Parent = other
		}
	}
	return f
}

// Footer opens the file and checks its columns.
func (f *File) Footer() (*parquetio.File, error) {
	return f.footer.get(func() (footer *parquetio.File, err error) {
		err = f.whileIntact(func() (err error) {
			footer, err = f.open()
			return err
		})
		return footer, err
	})
}

// Scopes gives the rows under each identity scope's code.
func (f *File) Scopes() (map[string]column.Span, error) { return f.scopes.get(f.findScopes) }

func (f *File) open() (*parquetio.File, error) {
	footer, err := parquetio.Open(f.FullPath)
	if err == nil {
		err = f.checkColumns(footer)
	}
	const format = "%s cannot be read, and needs an extract with `resume=True`"
	return footer, fault.Wrap(fault.OutputCorruption, err, format, f.Path)
}

func (f *File) checkColumns(footer *parquetio.File) error {
	if footer.NumColumns() != len(f.Columns) {
		return fmt.Errorf("it has %d columns, not %d", footer.NumColumns(), len(f.Columns))
	}
	for i, want := range f.Columns {
		name, t := footer.Column(i)
		if name != want.Name || t != want.Type() {
			return fmt.Errorf("its column %d is %q (%s), not %q (%s)", i+1, name, t, want.Name, want.Type())
		}
	}
	return nil
}

// statesOf tells the decoder where a column's states are, or what to assume of its nulls.
func (f *File) statesOf(c layout.Column, wanted bool) int {
	switch {
	case !c.Nullable():
		return parquetio.NoNulls
	case !wanted:
		return parquetio.AnyNulls
	}
	return f.FindVariable(layout.State, c.Variable)
}

// ReadGroup reads a column of one row group. Unless states are wanted, all nulls count as missing.
func (f *File) ReadGroup(decoder *parquetio.Decoder, group, col int, states bool, into *column.Vector) error {
	footer, err := f.Footer()
	if err != nil {
		return err
	}
	c := f.Columns[col]
	stateColumn := f.statesOf(c, states)
	return f.whileIntact(func() error {
		err := decoder.Read(footer, group, col, stateColumn, into)
		kind := fault.OutputCorruption
		if errors.Is(err, parquetio.ErrStates) {
			kind = fault.Validation
		}
		return fault.Wrap(kind, err, "%s is damaged in column %s", f.Path, c.Name)
	})
}

// ReadSplit reads a column of keys of one row group without spelling them.
// It is for validation, and does not heed the guard.
func (f *File) ReadSplit(decoder *parquetio.Decoder, group, col int) (*parquetio.SplitTexts, error) {
	footer, err := f.Footer()
	if err != nil {
		return nil, err
	}
	return decoder.ReadSplit(footer, group, col)
}

// Read reads a column for any rows of the file.
func (f *File) Read(decoder *parquetio.Decoder, rows column.Span, col int, states bool, into *column.Vector) error {
	footer, err := f.Footer()
	if err != nil {
		return err
	}
	if rows.Lo < 0 || rows.Hi > footer.Rows() {
		return fault.New(fault.OutputCorruption, "%s has %d rows, fewer than the dataset needs", f.Path, footer.Rows())
	}
	readPiece := func(group int, rows column.Span, into *column.Vector) error {
		err := f.ReadGroup(decoder, group, col, states, into)
		if err == nil && rows.Len() < into.Len() {
			into.Slice(into, rows)
		}
		return err
	}
	return readAcross(footer.Starts, rows, f.Columns[col].Type(), into, readPiece)
}

// pieceReader reads some rows of a row group or a file, counted from its start.
type pieceReader func(piece int, rows column.Span, into *column.Vector) error

// readAcross joins what read gives for each piece that rows touch. starts has each piece's first row, and then the end.
func readAcross(starts []int, rows column.Span, t column.Type, into *column.Vector, read pieceReader) error {
	var vectors []*column.Vector
	first := sort.SearchInts(starts, rows.Lo+1) - 1
	for piece := first; piece+1 < len(starts) && starts[piece] < rows.Hi; piece++ {
		start, end := starts[piece], starts[piece+1]
		within := column.Span{Lo: max(rows.Lo, start) - start, Hi: min(rows.Hi, end) - start}
		if within.Len() == rows.Len() {
			return read(piece, within, into)
		}
		if within.Len() > 0 {
			vector := new(column.Vector)
			if err := read(piece, within, vector); err != nil {
				return err
			}
			vectors = append(vectors, vector)
		}
	}
	into.Concat(t, vectors)
	return nil
}

// runVisitor is told of some consecutive rows that have one code.
type runVisitor func(code []byte, rows column.Span)

// eachRun calls visit for each run of equal codes in the row groups that keep lets through.
func (f *File) eachRun(col int, keep func(footer *parquetio.File, group int) bool, visit runVisitor) error {
	footer, err := f.Footer()
	if err != nil {
		return err
	}
	var decoder parquetio.Decoder
	var codes column.Vector
	for group, start := range footer.Starts[:footer.Groups()] {
		if keep != nil && !keep(footer, group) {
			continue
		}
		if err := f.ReadGroup(&decoder, group, col, false, &codes); err != nil {
			return err
		}
		for row := 0; row < codes.Len(); {
			end := codes.RunEnd(row)
			visit(codes.Values.Text(codes.Entry(row)), column.Span{Lo: start + row, Hi: start + end})
			row = end
		}
	}
	return nil
}

func (f *File) findScopes() (map[string]column.Span, error) {
	col := f.Find(layout.Code, f.Layout.Entity.Scope())
	if col < 0 {
		return map[string]column.Span{"": {Hi: int(f.Rows)}}, nil
	}
	scopes := map[string]column.Span{}
	err := f.eachRun(col, nil, func(code []byte, rows column.Span) {
		if before, seen := scopes[string(code)]; seen {
			rows.Lo = before.Lo
		}
		scopes[string(code)] = rows
	})
	return scopes, err
}
