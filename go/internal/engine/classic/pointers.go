package classic

import (
	"context"
	"fmt"
	"unsafe"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// maxRows is five times Brazil, and keeps every row number within an int32.
const maxRows = 1_000_000_000

// pointerBytes is the length of a pointer file: an entry for each parent, and one for the end.
func pointerBytes(parents int64) int64 { return 4 * (parents + 1) }

// Offsets implements engine.Tree.
func (db *database) Offsets(e *schema.Entity, parents column.Span, buffer []uint32) ([]uint32, error) {
	file := db.pointers[e]
	if err := db.mustRead(e); err != nil {
		return nil, err
	}
	if file.whole != nil {
		return file.whole[parents.Lo : parents.Hi+1], nil
	}
	if parents.Len() == 0 && parents.Lo%engine.Stride == 0 {
		stride := parents.Lo / engine.Stride
		return file.strides[stride : stride+1], nil
	}
	offsets, err := readPointers(file, column.Span{Lo: parents.Lo, Hi: parents.Hi + 1}, buffer)
	if err != nil {
		return nil, err
	}
	if firstFall(offsets) >= 0 || int(offsets[len(offsets)-1]) > db.Rows(e) {
		return nil, fault.New(fault.DatabaseOpen, "pointer file %s changed since the database was opened", file.Name)
	}
	return offsets, nil
}

// Rows implements engine.Tree.
func (db *database) Rows(e *schema.Entity) int { return engine.CountedRows(e) }

// readPointers reads straight into integers: every supported machine is little-endian, like the file.
func readPointers(file *dataFile, entries column.Span, buffer []uint32) ([]uint32, error) {
	buffer = column.Resize(buffer, entries.Len())
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(buffer))), 4*len(buffer))
	_, err := file.read(raw, 4*entries.Lo, len(raw), 0)
	return buffer, err
}

// firstFall is the first entry that is less than the one before it, or -1.
func firstFall(offsets []uint32) int {
	for i := 1; i < len(offsets); i++ {
		if offsets[i] < offsets[i-1] {
			return i
		}
	}
	return -1
}

// countRows checks every pointer file whole, and sets the row count of each entity whose file is sound.
func (db *database) countRows(ctx context.Context) error {
	entities := db.schema.Entities
	rows := make([]int64, len(entities))
	err := parallel.Each(ctx, parallel.Cores(), len(entities), func(ctx context.Context, i int) error {
		file := db.pointers[entities[i]]
		if !entities[i].IsRoot() && file.problem == "" {
			rows[i], file.problem = scanPointers(ctx, file)
		}
		return ctx.Err()
	})
	for i, e := range entities {
		if e.IsRoot() {
			e.Rows = new(int64(1))
			continue
		}
		file := db.pointers[e]
		parents := e.Parent.Rows
		switch {
		case file.problem != "" || parents == nil:
		case file.Size != pointerBytes(*parents):
			file.problem = fmt.Sprintf("pointer file %s has %d bytes, but the %d rows of %s need %d",
				file.Name, file.Size, *parents, e.Parent.Name, pointerBytes(*parents))
		default:
			e.Rows = &rows[i]
		}
	}
	return err
}

// scanPointers returns the last entry, or what is wrong with the file. It keeps the strides, or all of a short file.
func scanPointers(ctx context.Context, file *dataFile) (int64, string) {
	if file.Size > pointerBytes(maxRows) {
		return 0, fmt.Sprintf("pointer file %s is beyond the limit of %d rows", file.Name, maxRows)
	}
	offsets := []uint32{0}
	entries := column.Span{Hi: int(file.Size / 4)}
	for _, window := range entries.Split(1 << 17) {
		window.Lo = max(0, window.Lo-1) // overlap, to see a fall between windows
		var err error
		if offsets, err = readPointers(file, window, offsets); err != nil {
			return 0, err.Error()
		}
		if window.Lo == 0 && offsets[0] != 0 {
			return 0, fmt.Sprintf("pointer file %s starts at %d, not at 0", file.Name, offsets[0])
		}
		if i := firstFall(offsets); i >= 0 {
			return 0, fmt.Sprintf("pointer file %s falls from %d to %d at entry %d",
				file.Name, offsets[i-1], offsets[i], window.Lo+i)
		}
		for entry := len(file.strides) * engine.Stride; entry < window.Hi; entry += engine.Stride {
			file.strides = append(file.strides, offsets[entry-window.Lo])
		}
		if ctx.Err() != nil {
			break
		}
	}
	if 4*int64(len(offsets)) == file.Size {
		file.whole = offsets
	}
	rows := int64(offsets[len(offsets)-1])
	if rows > maxRows {
		return 0, fmt.Sprintf("pointer file %s claims %d rows, beyond the limit of %d", file.Name, rows, maxRows)
	}
	return rows, ""
}
